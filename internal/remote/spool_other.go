//go:build !linux

package remote

import "os"

func punchHole(*os.File, interval) {}
