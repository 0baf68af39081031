package convert

import "example.org/root2h5/hdf5io"

// Intercept puts a function between a conversion and its file.
func (o *Options) Intercept(f func(hdf5io.Storage) hdf5io.Storage) { o.intercept = f }
