package main

import "example.org/root2h5/convert"

func notesOnHEPCCE(o convert.HEPCCEObstacles) (notes []string) {
	if len(o.NotClasses) > 0 {
		notes = append(notes, "HEP-CCE's reader cannot take products that are not stored as a class: "+firstOf(o.NotClasses)+
			"; --drop leaves them out")
	}
	if o.SeveralBlocks {
		notes = append(notes, "HEP-CCE's reader knows one luminosity block a file: "+
			"these events have several, and it gives all the run and block of the first")
	}
	if o.MadeUpIDs {
		notes = append(notes, "HEP-CCE's reader gets made-up IDs where an input has none: "+
			"the row as the event's number, and 0 as its run or luminosity block")
	}
	return notes
}
