//go:build !linux

package wholefile

import "os"

func startWriteback(*os.File, int64, int64) {}
