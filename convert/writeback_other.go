//go:build !linux

package convert

import "os"

func startWriteback(*os.File, int64, int64) {}
