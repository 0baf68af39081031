// Package connectortest checks that a connector keeps the promises of the interfaces in package events.
//
// Call [CheckStore] from a test of a connector that writes and reads, and [CheckSource] from that of one that only
// reads. Run the test with -race too: the checks use all the concurrency that the interfaces allow.
//
//	func TestConformance(t *testing.T) {
//		if err := connectortest.CheckStore(newStore); err != nil {
//			t.Fatal(err)
//		}
//	}
//
// The data is the same in every run.
package connectortest
