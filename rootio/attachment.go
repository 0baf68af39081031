package rootio

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/rntuple"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// Attachments lists, as unreadable keys, what a tree that [File.Tree] has opened holds besides its entries: the user
// info, aliases, friends, weight, index and table of references of a TTree, or the attribute sets of an RNTuple.
func Attachments(tree events.Source) (keys []*Key) {
	if t, ok := unguarded(tree).(*ttree); ok {
		return t.attached
	}
	for _, name := range rntuple.AttributeSets(unguarded(tree)) {
		keys = append(keys, attachment(tree.Schema().Path, rntupleClass, "an RNTuple's attribute sets", name))
	}
	return keys
}

// Friends returns the paths of a tree's friends, as the tree gives them. Entry i of a friend belongs to entry i of the
// tree, unless the friend [HasIndex]. A friend may be in another file.
func Friends(tree events.Source) []string {
	if t, ok := unguarded(tree).(*ttree); ok {
		return t.friends
	}
	return nil
}

// HasIndex reports whether a tree's entries are found by value, as after TTree::BuildIndex.
func HasIndex(tree events.Source) bool {
	t, ok := unguarded(tree).(*ttree)
	return ok && t.hasIndex
}

func parseFriends(tree wire.Value) (paths []string) {
	for _, friend := range listed(tree, "fFriends") {
		if friend.Has("fTreeName") {
			paths = append(paths, friend.Get("fTreeName").Text())
		}
	}
	return paths
}

func parseAttachments(tree wire.Value, path []string) []*Key {
	keys := slices.Concat(
		attachedList(tree, path, "fUserInfo", "a tree's user info"), attachedList(tree, path, "fFriends", "a tree's links to its friends"))
	// CMS gives every product an alias, so they are named together.
	if len(listed(tree, "fAliases")) > 0 {
		keys = append(keys, attachment(path, "TList", "a tree's aliases", "fAliases"))
	}
	for _, pointer := range [][2]string{{"fTreeIndex", "a tree's index"}, {"fBranchRef", "a tree's table of references"}} {
		if member := pointer[0]; tree.Has(member) && !tree.Get(member).Deref().IsNull() {
			keys = append(keys, attachment(path, tree.Get(member).Deref().Class(), pointer[1], member))
		}
	}
	if tree.Has("fWeight") && tree.Get("fWeight").Float() != 1 {
		keys = append(keys, attachment(path, "double", fmt.Sprint("a tree's weight, which is ", tree.Get("fWeight").Float()), "fWeight"))
	}
	return keys
}

func attachment(path []string, class, what string, names ...string) *Key {
	return &Key{Path: slices.Concat(path, names), Class: class, Unreadable: "root2h5 does not convert " + what}
}

// attachedList returns a key for each object in the list that a member points to.
func attachedList(owner wire.Value, path []string, member, what string) (keys []*Key) {
	for _, object := range listed(owner, member) {
		names := []string{member}
		if object.Has("fName") {
			names = append(names, object.Get("fName").Text())
		}
		keys = append(keys, attachment(path, object.Class(), what, names...))
	}
	return keys
}

// listOf returns the list that a member is, or points to.
func listOf(owner wire.Value, member string) wire.Value {
	list := owner.Get(member)
	if list.Type() == schema.Pointer {
		return list.Deref()
	}
	return list
}

// listed returns the objects in the list that a member is, or points to. Old trees lack some members.
func listed(owner wire.Value, member string) (objects []wire.Value) {
	if !owner.Has(member) {
		return nil
	}
	for item := range listOf(owner, member).Items() {
		if object := item.Deref(); !object.IsNull() {
			objects = append(objects, object)
		}
	}
	return objects
}
