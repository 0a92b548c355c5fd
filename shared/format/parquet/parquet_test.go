package parquet

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
)

func openWithin(maxBytes int64) ft.Opener {
	return func(_ testing.TB, content, _ string) (*format.Document, error) {
		file, err := Open(ft.File(content), maxBytes)
		if err != nil {
			return nil, err
		}
		return format.WithoutSheets(file.Sheet()), nil
	}
}

var open = openWithin(1 << 20)

func fileOf[T any](t testing.TB, rows []T, options ...parquet.WriterOption) string {
	var out bytes.Buffer
	ft.Must(t, parquet.Write(&out, rows, options...))
	return out.String()
}

func fileOfValue(t testing.TB, node parquet.Node, value parquet.Value) string {
	var out bytes.Buffer
	writer := parquet.NewWriter(&out, parquet.NewSchema("table", parquet.Group{"v": node}))
	_, err := writer.WriteRows([]parquet.Row{{value.Level(0, 0, 0)}})
	ft.Must(t, err)
	ft.Must(t, writer.Close())
	return out.String()
}

func TestTypes(t *testing.T) {
	wide, _ := new(big.Int).SetString("12345678901234567890123456789012345678", 10)
	moment := time.Date(1960, 1, 2, 3, 4, 5, 123456000, time.UTC)
	sixteen := parquet.FixedLenByteArrayType(16)
	for want, c := range map[string]struct {
		node  parquet.Node
		value parquet.Value
	}{
		"n:123456789012345678901234567890123456.78": {
			node: parquet.Decimal(2, 38, sixteen), value: parquet.FixedLenByteArrayValue(wide.FillBytes(make([]byte, 16))),
		},
		"n:-0.002":               {node: parquet.Decimal(3, 9, parquet.ByteArrayType), value: parquet.ByteArrayValue([]byte{0xFF, 0xFE})},
		"n:-19.9":                {node: parquet.Decimal(2, 9, parquet.Int32Type), value: parquet.Int32Value(-1990)},
		"n:18446744073709551615": {node: parquet.Uint(64), value: parquet.Int64Value(-1)},
		"n:4294967295":           {node: parquet.Uint(32), value: parquet.Int32Value(-1)},
		"n:0.1":                  {node: parquet.Leaf(parquet.FloatType), value: parquet.FloatValue(0.1)},
		"error:NaN":              {node: parquet.Leaf(parquet.DoubleType), value: parquet.DoubleValue(math.NaN())},
		"padded:007":             {node: parquet.String(), value: parquet.ValueOf(" 007 ")},
		"error:#BINARY":          {node: parquet.Leaf(parquet.ByteArrayType), value: parquet.ByteArrayValue([]byte{0xFF})},
		"error:#INTERVAL":        {node: parquet.IntervalNode(), value: parquet.FixedLenByteArrayValue(make([]byte, 12))},
		"date:2024-03-25":        {node: parquet.Date(), value: parquet.Int32Value(19807)},
		"error:#DATE":            {node: parquet.Date(), value: parquet.Int32Value(math.MaxInt32)},
		"time:00:00:01.500":      {node: parquet.Time(parquet.Millisecond), value: parquet.Int32Value(1500)},

		"datetime:1960-01-02T03:04:05.123456Z": {node: parquet.Timestamp(parquet.Microsecond), value: parquet.Int64Value(moment.UnixMicro())},
		"datetime:1970-01-02T00:00:01":         {node: parquet.Leaf(parquet.Int96Type), value: parquet.Int96Value(deprecated.Int96{1e9, 0, 2440589})},

		"padded:00000000-0000-0000-0000-000000000000": {node: parquet.UUID(), value: parquet.FixedLenByteArrayValue(make([]byte, 16))},
	} {
		t.Run(want, func(t *testing.T) { open.First(t, fileOfValue(t, c.node, c.value)).Want(t, "1: "+want) })
	}
}

type order struct {
	ID     int32            `parquet:"id"`
	Note   *string          `parquet:"note"`
	Lines  []line           `parquet:"lines,list"`
	Prices map[string]int32 `parquet:"prices"`
}

type line struct {
	Paid  *bool   `parquet:"paid"`
	Sizes []int32 `parquet:"sizes"`
}

var orders = []order{
	{ID: 1, Note: new("a"), Lines: []line{{Paid: new(true), Sizes: []int32{1, 2}}, {}}, Prices: map[string]int32{"EUR": 5}},
	{ID: 2},
	{ID: 3, Lines: []line{{Sizes: []int32{3}}}},
}

var codecs = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Brotli, &parquet.Lz4Raw}

func TestNestedValuesInEachCodec(t *testing.T) {
	for _, codec := range codecs {
		result := open.First(t, fileOf(t, orders, parquet.Compression(codec), parquet.MaxRowsPerRowGroup(2)))
		result.Want(t,
			`1: n:1|s:a|[{"paid":true,"sizes":[1,2]},{"paid":null,"sizes":[]}]|{"EUR":5}`,
			`2: n:2||[]|{}`,
			`3: n:3||[{"paid":null,"sizes":[3]}]|{}`)
		ft.Equal(t, result.ClearedNames(), [][]string{nil, {"note"}, {"note"}})
	}
}

func TestCutFileIsRefused(t *testing.T) { open.WholeOrRefused(t, fileOf(t, orders), 13) }

func TestLimits(t *testing.T) {
	type note struct {
		Text string `parquet:"text,dict,zstd"`
	}
	type series struct {
		Values []bool `parquet:"values,zstd"`
	}
	ft.Refused(t, open.First(t, fileOf(t, []note{{Text: strings.Repeat("x", 2<<20)}})).Err, "when unpacked")
	ft.Refused(t, open.First(t, fileOf(t, slices.Repeat([]note{{Text: strings.Repeat("x", 1000)}}, 2000))).Err, "when unpacked")
	ft.Refused(t, openWithin(0).First(t, fileOf(t, []series{{Values: make([]bool, 500_000)}})).Err, "record 1: the row is larger")
	ft.Refused(t, open.First(t, Magic+"\xff\xff\xff\x7f"+Magic).Err, "footer is larger")
	ft.Refused(t, open.First(t, Magic+"\x00\x00\x00\x00"+encryptedMagic).Err, "encrypted")
}

func TestNoCodecUnpacksMoreThanItsRoom(t *testing.T) {
	for _, codec := range boundedCodecs {
		packed, err := codec.Encode(nil, make([]byte, 1<<20))
		ft.Must(t, err)
		_, err = codec.Decode(make([]byte, 100), packed)
		if err == nil {
			t.Errorf("%s unpacked a page past its room", codec)
		}
	}
}

func FuzzFile(f *testing.F) {
	open.Fuzz(f, fileOf(f, orders), fileOf(f, orders, parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1)),
		fileOfValue(f, parquet.Decimal(2, 9, parquet.Int32Type), parquet.Int32Value(1)))
}
