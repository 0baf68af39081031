package vec

import "hash/adler32"

// Adler32 returns the checksum of RFC 1950.
func Adler32(data []byte) uint32 { return adler32.Checksum(data) }
