package oracle

import "testing"

// Plugins is [Python] for a script that needs HDF5's filters for LZ4 and ZFP.
func Plugins(t testing.TB, script string, args ...string) string {
	t.Helper()
	if Python(t, "import h5py; print(all(map(h5py.h5z.filter_avail, (32004, 32013))), end='')") != "True" {
		absent(t, "HDF5's plugins for LZ4 and ZFP (Debian: hdf5-filter-plugin and hdf5-filter-plugin-zfp-serial)")
	}
	return Python(t, script, args...)
}
