// Package convert holds the jobs of the root2h5 command: [Convert], [Verify], [Check], [List] and [Dump].
package convert
