// Package convert holds the jobs of the root2h5 command: [Convert], [Verify], [Check], [List], [Dump], [Plot],
// [Export] and [Tune].
package convert
