//go:build !amd64 || purego

package lzma

func (d *decoder) decodeUntil(end int) bool { return d.decodePortable(end) }
