// Package steps runs the steps of a recipe as a view of an [events.Source].
//
// A job takes each input through three calls:
//
//	plan, err := steps.Check(source.Schema(), list, steps.Options{})   // reads no value
//	m, err := plan.Measure(ctx, source, entries, steps.MeasureOptions{}) // reads what decides the rows
//	view, err := plan.Apply(source, m, outputs)                         // reads nothing until the view is read
//
// A [Plan] has the resulting products, says which of the source's products some outputs need, and reports the indices
// that it renumbers. It must be made again when the source's types change, as after [events.ErrStaleSchema].
//
// A [Measurement] says which rows there are. It has one bit for each entry, and two bits for each row that a [Rows]
// step makes. It does not depend on the source's types or on the outputs, and encoding/gob can send or store it.
// [Measurement.Keep] narrows a measurement further, to one part of a split for example.
//
// A mistake in a step is an [Error], whether Check finds it or a value causes it later. All other errors are the
// source's. Constants, such as a label or a trigger bit that an input lacks, are added to the source before Check,
// with shape.WithConstant. Members are chosen and lists are padded after Apply, also with package shape.
//
// # Reading
//
// Each version of each product is a slot, which knows how to make its values from earlier slots. A reader takes a few
// entries at a time into a frame, and there makes only the slots that its products need, each once. Slots are arrays
// of package array, so a selection, a sort or a repetition copies no value.
//
// The work of a step is shared among the products of one reader. The members of a collection have one counter, so
// package batch reads them together. Padded lists have no counter, and after a Rows step the single values have none:
// give those to shape.Bundle, or read them all with one reader.
//
// A step is evaluated only if a cut or an output needs it, and only for rows that no earlier cut has dropped.
package steps
