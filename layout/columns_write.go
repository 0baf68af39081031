package layout

import (
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/schema"
)

// columnsWriter stores batches in the columns layout.
type columnsWriter struct {
	*columnar.Writer
	arrays []arrayWriter
	sums   *hdf5io.DatasetWriter
}

func newColumnsWriter(tree *schema.Tree, p *plan, arrays []arrayWriter, sums *hdf5io.DatasetWriter) columnsWriter {
	writers := make([]columnar.ArrayWriter, len(arrays))
	for i := range arrays {
		writers[i] = &arrays[i]
	}
	return columnsWriter{columnar.NewWriter(tree, p.nodes, writers), arrays, sums}
}

func (w columnsWriter) finish() error {
	for i := range w.arrays {
		if err := w.arrays[i].storeChecksums(w.sums); err != nil {
			return err
		}
	}
	return w.sums.Finish()
}
