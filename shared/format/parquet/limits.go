package parquet

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	metadata "github.com/parquet-go/parquet-go/format"

	"sluice/shared/fault"
	"sluice/shared/format"
)

const (
	// maxPages bounds the memory of a row group, which has a dictionary and one page open for each column.
	maxPages = 512 << 20
	// maxPageHeader allows for the least and the greatest value, which a header may quote.
	maxPageHeader = 3 * format.MaxRowSize
	// decodedValueSize is the room that a value of a page is taken to need, however well it is packed.
	decodedValueSize = 8
)

// checkPages reads the header of every page, since the library allocates whatever a header states.
func (f *File) checkPages(ctx context.Context) error {
	var unpacked, records int64
	buffer := bufio.NewReaderSize(nil, 512)
	for _, group := range f.file.Metadata().RowGroups {
		var open int64
		for _, chunk := range group.Columns {
			size, err := f.measureChunk(ctx, chunk.MetaData, buffer)
			if err != nil {
				return err
			}
			open += size.dictionary + size.largestPage
			unpacked += size.unpacked
			switch {
			case f.maxBytes > 0 && unpacked > f.maxBytes:
				return format.TooLarge(f.maxBytes)
			case open > maxPages:
				return fault.Refusalf("one page of each of the Parquet file's columns takes more than the limit of %d MB; "+
					"write smaller pages or row groups", maxPages>>20)
			}
		}
		records += max(group.NumRows, 0)
	}
	if records != f.file.NumRows() {
		return errors.New("its row groups do not add up to its record count")
	}
	return nil
}

type chunkSize struct{ dictionary, largestPage, unpacked int64 }

func (f *File) measureChunk(ctx context.Context, chunk metadata.ColumnMetaData, buffer *bufio.Reader) (chunkSize, error) {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 && (chunk.DictionaryPageOffset < start || start == 0) {
		start = chunk.DictionaryPageOffset
	}
	var size chunkSize
	for at, end := start, start+chunk.TotalCompressedSize; at < end; {
		if err := ctx.Err(); err != nil {
			return size, err
		}
		buffer.Reset(io.NewSectionReader(f.content, at, min(end-at, maxPageHeader)))
		var header metadata.PageHeader
		source := new(thrift.CompactProtocol).NewReader(buffer)
		if err := thrift.NewDecoder(source).Decode(&header); err != nil {
			return size, err
		}
		at += int64(source.BytesRead()) + int64(header.CompressedPageSize)
		if header.CompressedPageSize < 0 || at > min(end, f.content.Size()) {
			return size, errors.New("a page runs past its column's end")
		}
		values := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues))
		page := int64(max(header.UncompressedPageSize, header.CompressedPageSize))
		size.unpacked += max(page, values)
		page = max(page, values*decodedValueSize)
		if header.Type == metadata.DictionaryPage {
			size.dictionary += page
		} else {
			size.largestPage = max(size.largestPage, page)
		}
	}
	return size, nil
}

// boundedCodecs unpack no more than the room that the library makes from a page's header. Its own grow without limit.
// LZ4 needs none, as it cannot expand much.
var boundedCodecs = []compress.Codec{
	boundedCodec{Codec: &parquet.Snappy, decode: decodeSnappy},
	boundedCodec{Codec: &parquet.Zstd, decode: decodeZstd},
	boundedCodec{Codec: &parquet.Gzip, decode: decodeGzip},
	boundedCodec{Codec: &parquet.Brotli, decode: decodeBrotli},
}

var errPageTooLong = errors.New("a page is longer than its header states")

type boundedCodec struct {
	compress.Codec
	decode func(room, packed []byte) ([]byte, error)
}

func (c boundedCodec) Decode(room, packed []byte) ([]byte, error) {
	return c.decode(room[:cap(room)], packed)
}

func decodeSnappy(room, packed []byte) ([]byte, error) {
	size, err := snappy.DecodedLen(packed)
	if err == nil && size > len(room) {
		return nil, errPageTooLong
	}
	return snappy.Decode(room, packed)
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true))
})

func decodeZstd(room, packed []byte) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(packed, room[:0])
}

func decodeGzip(room, packed []byte) ([]byte, error) {
	content, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return readInto(room, content)
}

func decodeBrotli(room, packed []byte) ([]byte, error) {
	return readInto(room, brotli.NewReader(bytes.NewReader(packed)))
}

// readInto reads content to its end, where any checksum is, and fails if it does not fit.
func readInto(room []byte, content io.Reader) ([]byte, error) {
	page := bytes.NewBuffer(room[:0])
	size, err := page.ReadFrom(io.LimitReader(content, int64(len(room))+1))
	if err == nil && size > int64(len(room)) {
		return nil, errPageTooLong
	}
	return append(room[:0], page.Bytes()...), err
}
