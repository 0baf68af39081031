package layout

// All returns every layout, the default first.
func All() []Layout {
	all := make([]Layout, len(layoutNames))
	for i := range all {
		all[i] = Layout(i)
	}
	return all
}
