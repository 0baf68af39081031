package wire

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// merge moves objects of one version into a record that has the members of all versions.
// A member that some version lacks is optional: a list that is empty for objects of that version.
type merge struct {
	own     *schema.Type // this version's members alone
	targets []mergeTarget
}

type mergeTarget struct {
	field    int // in the merged record
	source   int // in the version's own record, or -1
	optional bool
}

// mergedLayouts adds the members of several versions of a class to a record. Members are the same if their name and
// type are; one whose type changed appears once for each type.
func (k *Compiler) mergedLayouts(r *Record, versions []*Streamer, at site) []*layout {
	type mergedField struct {
		schema.Field
		sources []int // for each version
	}
	var fields []mergedField
	layouts := make([]*layout, len(versions))
	for v, s := range versions {
		var own Record
		layouts[v] = k.layout(&own, s, at+site(fmt.Sprintf(";%d.%x", s.Version, s.Checksum)))
		layouts[v].merge = &merge{own: own.Type(s.Name)}
		for source, f := range own.Fields {
			i := slices.IndexFunc(fields, func(m mergedField) bool {
				return m.sources[v] < 0 && m.Name == f.Name && m.Type.Equal(f.Type)
			})
			if i < 0 {
				i = len(fields)
				fields = append(fields, mergedField{f, slices.Repeat([]int{-1}, len(versions))})
			}
			fields[i].sources[v] = source
		}
	}
	for _, f := range fields {
		optional := slices.Contains(f.sources, -1)
		if optional {
			f.Type = schema.ListOf(f.Type)
		}
		field := r.Add(f.Name, f.Type)
		for v, l := range layouts {
			l.merge.targets = append(l.merge.targets, mergeTarget{field, f.sources[v], optional})
		}
	}
	return layouts
}

// decode has fill read n objects into a column of the version's own type, then moves them to the record.
func (m *merge) decode(c *Cursor, record *events.Column, n int, fill func(own *events.Column)) {
	own := events.NewColumn(m.own)
	defer own.Release()
	fill(&own)
	if len(m.own.Fields) == 0 && n > MaxBareItems {
		c.Failf("%d objects without members", n)
	}
	if c.err != nil {
		return
	}
	for _, t := range m.targets {
		col := &record.Children[t.field]
		if t.optional {
			for range n {
				col.End(min(t.source+1, 1))
			}
			col = col.Items()
		}
		if t.source >= 0 {
			col.AppendRows(&own.Children[t.source], 0, n)
		}
	}
}
