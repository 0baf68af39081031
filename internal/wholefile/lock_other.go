//go:build !unix

package wholefile

import "os"

func isLockedByAnother(*os.File) bool { return false }
