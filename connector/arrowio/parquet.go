package arrowio

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	pqschema "github.com/apache/arrow-go/v18/parquet/schema"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
)

// ParquetOptions says how a source is written as Parquet. The zero value suits most uses.
type ParquetOptions struct {
	Options
	// Compression is "zstd", which is the default, "snappy", "gzip", "lz4" or "none".
	Compression string
	// Level is the level of zstd or gzip. The default is 1.
	Level int
	// RowGroupBytes is about the size of a row group's values before compression. The default is 32 MiB.
	// Parquet's writer holds one row group, which takes several times as much memory.
	RowGroupBytes int64
}

var codecs = map[string]compress.Compression{
	"zstd": compress.Codecs.Zstd, "snappy": compress.Codecs.Snappy, "gzip": compress.Codecs.Gzip,
	"lz4": compress.Codecs.Lz4Raw, "none": compress.Codecs.Uncompressed,
}

func (o ParquetOptions) properties() ([]parquet.WriterProperty, error) {
	const highestGzipLevel, highestLevel = 9, 22
	codec, known := codecs[cmp.Or(o.Compression, "zstd")]
	if !known {
		return nil, fmt.Errorf("the codec %q is not one of Parquet's: zstd, snappy, gzip, lz4 or none", o.Compression)
	}
	if o.Level < 0 || o.Level > highestLevel || codec == compress.Codecs.Gzip && o.Level > highestGzipLevel {
		return nil, fmt.Errorf("the codec has no level %d", o.Level)
	}
	return []parquet.WriterProperty{
		parquet.WithCompression(codec),
		parquet.WithCompressionLevel(cmp.Or(o.Level, 1)),
		parquet.WithDictionaryDefault(false), // measured numbers seldom repeat
		parquet.WithRootRepetition(parquet.Repetitions.Required),
	}, nil
}

// WriteParquet writes all entries of a source, in order, as a Parquet file with the columns and metadata that [Write]
// gives. The source must be settled. The footer, without which no reader opens the file, is written only after success.
func WriteParquet(ctx context.Context, w io.Writer, source events.Source, options ParquetOptions) error {
	properties, err := options.properties()
	if err != nil {
		return err
	}
	t, err := newTable(ctx, source, options.Options)
	if err != nil {
		return err
	}
	// The buffer also keeps Parquet's writer from closing w.
	out := bufio.NewWriter(w)
	p := &parquetWriter{
		table:      t,
		groupLimit: cmp.Or(options.RowGroupBytes, 32<<20),
		threads:    cmp.Or(options.Batch.Threads, runtime.GOMAXPROCS(0)),
	}
	if err := p.start(out, properties); err != nil {
		return err
	}
	for rows, err := range t.all(ctx) {
		if err != nil {
			return err
		}
		if err := p.write(rows); err != nil {
			return err
		}
	}
	if err := p.closeGroup(); err != nil {
		return err
	}
	if err := p.file.Close(); err != nil {
		return err
	}
	return out.Flush()
}

// parquetWriter writes a table straight from its columns. Arrow's own bridge, pqarrow, would link gRPC.
type parquetWriter struct {
	*table
	file    *file.Writer
	threads int
	// firstLeaves has, for each column of the table, the index of its first column in Parquet, which has one for each leaf.
	firstLeaves []int

	// group is the open row group, or nil. It is closed when groupBytes reaches groupLimit.
	group                  file.BufferedRowGroupWriter
	groupBytes, groupLimit int64
}

func (p *parquetWriter) start(out io.Writer, properties []parquet.WriterProperty) error {
	if len(p.columns) == 0 {
		return errors.New("the tree has no products, and a Parquet file needs a column")
	}
	var fields pqschema.FieldList
	leaves := 0
	for i, f := range p.schema.Fields() {
		fields = append(fields, parquetNode(f))
		p.firstLeaves = append(p.firstLeaves, leaves)
		leaves += p.columns[i].leaves()
	}
	root, err := pqschema.NewGroupNode("schema", parquet.Repetitions.Required, fields, noFieldID)
	if err != nil {
		return err
	}
	p.file, err = file.NewParquetWriterWithError(out, root, file.WithWriterProps(parquet.NewWriterProperties(properties...)))
	if err != nil {
		return err
	}
	note, _ := p.schema.Metadata().GetValue(metadataKey)
	if err := p.file.AppendKeyValueMetadata(metadataKey, note); err != nil {
		return err
	}
	return p.addArrowSchema()
}

// addArrowSchema stores the schema from which Arrow's readers restore the metadata, fixed sizes and 64-bit offsets.
func (p *parquetWriter) addArrowSchema() error {
	fields := p.schema.Fields()
	for i := range fields {
		fields[i] = restorable(fields[i], false)
	}
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema(fields, nil))).Close(); err != nil {
		return err
	}
	return p.file.AppendKeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(stream.Bytes()))
}

func (p *parquetWriter) write(r rows) (err error) {
	if p.group == nil {
		p.group, err = p.file.AppendBufferedRowGroupChecked()
		if err != nil {
			return err
		}
	}
	top := topLevels(r.count)
	err = parallel.Each(p.threads, len(r.columns), func(i int) error {
		s := shredder{group: p.group, leaf: p.firstLeaves[i]}
		return p.about(i, s.write(p.columns[i], r.columns[i], top))
	})
	if err != nil {
		return err
	}
	for _, c := range r.columns {
		p.groupBytes += c.Size()
	}
	if p.groupBytes < p.groupLimit {
		return nil
	}
	return p.closeGroup()
}

func (p *parquetWriter) closeGroup() error {
	group := p.group
	if group == nil {
		return nil
	}
	p.group = nil
	p.groupBytes = 0
	// Most columns of a wide table have not filled a page yet, and Close would compress them all on one thread.
	err := parallel.Each(p.threads, group.NumColumns(), func(i int) error {
		leaf, err := group.Column(i)
		if err != nil {
			return err
		}
		return flushPage(leaf)
	})
	if err != nil {
		return err
	}
	return group.Close()
}

func flushPage(leaf file.ColumnChunkWriter) error {
	if pages, ok := leaf.(interface{ FlushBufferedDataPages() error }); ok {
		return pages.FlushBufferedDataPages()
	}
	return nil
}
