// Package figure draws histograms and bar charts.
//
// A [Panel] is some histograms on one pair of axes. [Text] draws panels for a terminal, and [Image] draws them with
// hplot, in the [Format] that a file's name asks for. [Bars] compares a few [Measure] values. Titles and labels are
// always drawn as plain text, never as LaTeX or terminal codes.
package figure
