//go:build !linux

package wholefile

import "os"

func startWriteback(*os.File, int64, int64) {}

func copyExtendedAttributes(_, _ *os.File) error { return nil }

func lookUpAgain(_, _ string) {}

func refreshAttributes(*os.File) {}

func refreshAttributesAt(string) {}

func dropCache(*os.File) {}
