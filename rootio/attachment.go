package rootio

import (
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/rootwire"
)

// Attachments lists, as unreadable keys, the user info, aliases and friends of a tree that [File.Tree] has opened.
func Attachments(tree events.Source) []*Key {
	if t, ok := tree.(*ttree); ok {
		return t.attached
	}
	return nil
}

func parseAttachments(tree rootwire.Value, path []string) (keys []*Key) {
	add := func(class, what string, names ...string) {
		keys = append(keys, &Key{
			Path: slices.Concat(path, names), Class: class, Unreadable: "root2h5 does not convert a tree's " + what,
		})
	}
	for _, list := range [][2]string{{"fUserInfo", "user info"}, {"fFriends", "links to its friends"}} {
		for _, object := range listed(tree, list[0]) {
			if object.Has("fName") {
				add(object.Class(), list[1], list[0], object.Get("fName").Text())
			} else {
				add(object.Class(), list[1], list[0])
			}
		}
	}
	// CMS gives every product an alias, so they are named together.
	if len(listed(tree, "fAliases")) > 0 {
		add("TList", "aliases", "fAliases")
	}
	return keys
}

// listed returns the objects in the list that a member points to. Old trees lack some members.
func listed(tree rootwire.Value, member string) (objects []rootwire.Value) {
	if !tree.Has(member) {
		return nil
	}
	for item := range tree.Get(member).Deref().Items() {
		if object := item.Deref(); !object.IsNull() {
			objects = append(objects, object)
		}
	}
	return objects
}
