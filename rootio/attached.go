package rootio

import (
	"encoding/binary"
	"fmt"
	"math"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// AttachedObjects lists what a tree from [File.Contents] holds besides its entries, for [File.Object] to read: its user info,
// aliases, friends, index, table of references and weight. Each is named after the tree and ROOT's member, as in
// "Events@fAliases". For such a tree, [Attachments] lists only what is lost.
func AttachedObjects(tree events.Source) []*Key {
	if t, ok := unguarded(tree).(*ttree); ok {
		return t.objects
	}
	return nil
}

// attachedObjects returns the keys for AttachedObjects. They hold on to their bytes, and not to the tree's description.
func (f *File) attachedObjects(owner *Key, tree wire.Value) (keys []*Key) {
	isPartial := len(listed(tree, "fUserInfo")) > 0 && owner.collection == nil && tree.HasOpaque(selfContained...)
	for _, member := range []string{"fUserInfo", "fAliases", "fFriends", "fTreeIndex", "fBranchRef"} {
		if !tree.Has(member) || tree.Get(member).Type() != schema.Pointer {
			continue
		}
		v := tree.Get(member).Deref()
		if v.IsNull() || v.Class() == "TList" && v.Type().Kind != schema.Opaque && len(listed(tree, member)) == 0 {
			continue
		}
		key := attachedKey(owner, member, v.Class())
		// The length is that of a key without the tree's name, so that equal values have equal bytes in any tree.
		keyLen := key.usualLength()
		bytes, err := v.Excerpt(keyLen)
		if err != nil {
			isPartial = true
			continue
		}
		key.size = len(bytes)
		key.read = func() (events.Column, error) { return kept.New("", append([]byte(nil), bytes...), keyLen), nil }
		if member == "fBranchRef" {
			f.addReferences(key, v)
		}
		keys = append(keys, key)
	}
	if tree.Has("fWeight") && tree.Get("fWeight").Float() != 1 {
		keys = append(keys, weightKey(owner, tree.Get("fWeight").Float()))
	}
	if isPartial {
		keys = append(keys, f.wholeOf(owner, withSuffix(owner.Path, kept.Whole)))
	}
	return keys
}

func attachedKey(owner *Key, member, class string) *Key {
	return &Key{Path: withSuffix(owner.Path, "@"+member), Class: class, name: member}
}

func weightKey(owner *Key, weight float64) *Key {
	key := attachedKey(owner, "fWeight", "double")
	key.read = func() (events.Column, error) {
		value := kept.New("", binary.BigEndian.AppendUint64(nil, math.Float64bits(weight)), key.usualLength())
		kept.Add(&value, "value", kept.Floats([]float64{weight}))
		return value, nil
	}
	return key
}

// addReferences makes the key of a TBranchRef read its entries too, since its own bytes only say where those are.
func (f *File) addReferences(key *Key, v wire.Value) {
	b, err := newBranchParser(f).branch(v.Borrow(), 0)
	if err != nil {
		key.Unreadable = fmt.Sprint("a tree's table of references that cannot be read: ", err)
		return
	}
	key.size += int(max(0, min(b.totalBytes, math.MaxInt32)))
	readBytes := key.read
	key.read = func() (events.Column, error) {
		entries := events.NewColumn(schema.OpaqueBecause("ROOT's bytes"))
		for i := range b.baskets {
			if err := f.appendEntries(&entries, &b.baskets[i]); err != nil {
				return events.Column{}, fmt.Errorf("basket %d: %w", i, err)
			}
		}
		value, err := readBytes()
		kept.Add(&value, "entries", kept.List(entries, len(entries.Ends)))
		return value, err
	}
}

func (f *File) appendEntries(entries *events.Column, l *basketLocation) error {
	var k basket
	defer k.release()
	if err := k.load(f, l); err != nil {
		return err
	}
	if k.starts == nil && k.stride == 0 {
		return nil // a count that no bytes vouch for
	}
	for i := range int(l.Len()) {
		entries.AppendBytes(k.data[k.offset(i):k.offset(i+1)])
	}
	return nil
}
