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

var attachmentLists = []struct{ member, reason string }{
	{"fUserInfo", "root2h5 does not convert a tree's user info"},
	{"fAliases", "root2h5 does not convert a tree's aliases"},
	{"fFriends", "root2h5 does not follow a tree's links to its friends"},
}

func parseAttachments(tree rootwire.Value, path []string) (keys []*Key) {
	for _, list := range attachmentLists {
		if !tree.Has(list.member) {
			continue
		}
		for item := range tree.Get(list.member).Deref().Items() {
			object := item.Deref()
			if object.IsNull() {
				continue
			}
			key := &Key{Path: append(slices.Clip(path), list.member), Class: object.Class(), Unreadable: list.reason}
			if object.Has("fName") {
				key.Path = append(key.Path, object.Get("fName").Text())
			}
			keys = append(keys, key)
		}
	}
	return keys
}
