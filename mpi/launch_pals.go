package mpi

import (
	"encoding/binary"
	"fmt"
	"os"
)

// palsHeader is the start of the file that PALS_APINFO names, as a C compiler for 64 bits lays it out.
type palsHeader struct {
	Version                   int32
	_                         int32
	TotalSize                 uint64
	Profiles, Commands, Ranks palsTable
}

type palsTable struct {
	EntrySize, Offset uint64
	Count             int32
	_                 int32
}

// readPALSInfo finds the size of a job under Cray's PALS, which has no variable for it.
func readPALSInfo(getenv func(string) string) (launch, error) {
	rank := getenv("PALS_RANKID")
	file, err := os.Open(getenv("PALS_APINFO"))
	if err != nil {
		return launch{}, errUnknownSize("PALS_RANKID", rank, err)
	}
	defer file.Close()
	var header palsHeader
	err = binary.Read(file, binary.NativeEndian, &header)
	ranks := header.Ranks
	l, ok := newLaunch(rank, fmt.Sprint(ranks.Count), getenv("PALS_APID"))
	tableFits := ranks.EntrySize > 0 && ranks.Offset+ranks.EntrySize*uint64(ranks.Count) <= header.TotalSize
	if err != nil || !ok || !tableFits {
		return launch{}, errUnknownSize("PALS_RANKID", rank, fmt.Errorf("%s does not list this rank", file.Name()))
	}
	return l, nil
}
