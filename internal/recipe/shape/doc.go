// Package shape has the views of an [events.Source] that give a training set its shape.
//
//   - A [Mask] has one bit for each entry. [Evaluate] makes a mask from a cut, a [MaskBuilder] makes one from anything
//     else, and [Filter] gives the entries that a mask keeps.
//   - A [Padding] turns lists into fixed arrays, and adds a mask of the real items for each [Collection].
//     [Padding.Survey] finds which lists have equal lengths, and [Padding.Apply] then makes the view.
//   - [KeepMembers] leaves out members of records. [MatchMembers] finds the members that a glob names.
//   - [WithConstant] adds a constant.
//   - [Bundle] has products read together that a store keeps apart.
//
// A view holds no values, and keeps the schema that its source had when the view was made. The source's errors pass
// through the view. After [events.ErrStaleSchema], settle the source and make the views again; a Mask stays valid.
package shape
