package mpi

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

// askPMIServer asks the launcher at an address for this process's rank, as `mpiexec -pmi-port` requires.
func askPMIServer(address, id string) (launch, error) {
	const timeout = time.Minute
	conn, err := net.DialTimeout("tcp", address, timeout)
	if err != nil {
		return launch{}, errUnknownSize("PMI_ID", id, err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(timeout)) // it fails only on a closed connection
	values, err := talkPMI(conn, id)
	if err != nil {
		return launch{}, errUnknownSize("PMI_ID", id, fmt.Errorf("asking PMI_PORT=%s: %w", address, err))
	}
	l, ok := newLaunch(values["rank"], values["size"], values["kvsname"])
	if !ok {
		return launch{}, errUnknownSize("PMI_ID", id, fmt.Errorf("PMI_PORT=%s gives rank %q of %q", address, values["rank"], values["size"]))
	}
	return l, nil
}

// talkPMI runs a whole session of the PMI-1 wire protocol, and returns every key=value in the answers.
// The session has to be finalized, or the launcher takes the end of the connection for a crash.
func talkPMI(conn io.ReadWriter, id string) (map[string]string, error) {
	values := map[string]string{}
	answers := bufio.NewScanner(conn)
	for _, step := range []struct {
		request string
		lines   int
	}{
		{"cmd=initack pmiid=" + id, 4}, // the acknowledgement, the size, the rank and the debug level
		{"cmd=init pmi_version=1 pmi_subversion=1", 1},
		{"cmd=get_my_kvsname", 1},
		{"cmd=finalize", 1},
	} {
		if _, err := fmt.Fprintln(conn, step.request); err != nil {
			return nil, err
		}
		for range step.lines {
			if !answers.Scan() {
				return nil, cmp.Or(answers.Err(), io.ErrUnexpectedEOF)
			}
			for pair := range strings.FieldsSeq(answers.Text()) {
				key, value, _ := strings.Cut(pair, "=")
				values[key] = value
			}
		}
	}
	return values, nil
}
