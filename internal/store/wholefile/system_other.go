//go:build !linux

package wholefile

import "os"

func startWriteback(*os.File, int64, int64) {}

func copyExtendedAttributes(_, _ *os.File) error { return nil }
