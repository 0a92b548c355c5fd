package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	metadata "github.com/parquet-go/parquet-go/format"

	"sluice/shared/format"
	"sluice/shared/record"
)

const secondsInDay = 24 * 60 * 60

// converter reads a leaf's value that is not null. What Sluice cannot store becomes an error value,
// which rejects its row only if the column is imported.
type converter func(parquet.Value) format.Cell

func logicalTypeOf(t parquet.Type) metadata.LogicalTypeValue {
	annotation := t.LogicalType()
	if annotation == nil {
		return nil
	}
	return annotation.Value
}

func converterOf(t parquet.Type) converter {
	unstorable := func(parquet.Value) format.Cell { return errorCell("#" + t.String()) }
	legacy := t.ConvertedType()
	if legacy != nil && *legacy == deprecated.Interval { // it has no logical type, and its bytes can pass for text
		return unstorable
	}
	switch annotation := logicalTypeOf(t).(type) {
	case *metadata.DecimalType:
		return func(v parquet.Value) format.Cell { return decimalCell(v, annotation.Scale) }
	case *metadata.DateType:
		return dateCell
	case *metadata.TimeType:
		return func(v parquet.Value) format.Cell { return timeCell(v, annotation.Unit.Value.Duration()) }
	case *metadata.TimestampType:
		perSecond := int64(time.Second / annotation.Unit.Value.Duration())
		return func(v parquet.Value) format.Cell {
			moment := time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(time.Second)/perSecond)
			return timestampCell(moment, annotation.IsAdjustedToUTC)
		}
	case *metadata.IntType:
		if !annotation.IsSigned {
			return unsignedCell
		}
	case *metadata.UUIDType:
		return uuidCell
	case nil, *metadata.StringType, *metadata.EnumType, *metadata.JsonType, *metadata.NullType:
	default:
		return unstorable
	}
	return plainCell
}

// keptAsText returns a column's string so that it is not taken for a date, as a String may be. Padded is the kind
// that is always text. It is not cleaned later, so only plain texts get it, and only those that could be a date.
func keptAsText(text string) format.Cell {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return format.Cell{}
	case record.IsPlainASCII(text) && strings.ContainsAny(text, "0123456789"):
		return format.Cell{Kind: format.Padded, Text: text}
	default:
		return format.Cell{Kind: format.String, Text: text}
	}
}

func errorCell(text string) format.Cell { return format.Cell{Kind: format.Error, Text: text} }

// numberCell writes a number plainly, unless it is past DynamoDB's limits, for which its row is rejected later.
func numberCell(text string) format.Cell {
	number, err := record.ParseNumber(text)
	if err == nil {
		text = number.Text
	}
	return format.Cell{Kind: format.Number, Text: text}
}

func plainCell(v parquet.Value) format.Cell {
	switch v.Kind() {
	case parquet.Boolean:
		return format.Cell{Kind: format.Bool, Text: strconv.FormatBool(v.Boolean())}
	case parquet.Int32, parquet.Int64:
		return format.Cell{Kind: format.Number, Text: strconv.FormatInt(signed(v), 10)}
	case parquet.Float:
		return floatCell(float64(v.Float()), 32)
	case parquet.Double:
		return floatCell(v.Double(), 64)
	case parquet.Int96:
		return legacyTimestampCell(v.ByteArray())
	case parquet.ByteArray, parquet.FixedLenByteArray:
		if !utf8.Valid(v.ByteArray()) {
			return errorCell("#BINARY")
		}
		return format.Cell{Kind: format.String, Text: string(v.ByteArray())}
	default:
		return format.Cell{}
	}
}

func signed(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedCell(v parquet.Value) format.Cell {
	value := v.Uint64()
	if v.Kind() == parquet.Int32 {
		value = uint64(v.Uint32())
	}
	return format.Cell{Kind: format.Number, Text: strconv.FormatUint(value, 10)}
}

// floatCell gives the shortest decimal that stands for the same float.
func floatCell(value float64, bits int) format.Cell {
	text := strconv.FormatFloat(value, 'g', -1, bits)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return errorCell(text)
	}
	return numberCell(text)
}

func decimalCell(v parquet.Value, scale int32) format.Cell {
	exponent := "e" + strconv.Itoa(-int(scale))
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return numberCell(strconv.FormatInt(signed(v), 10) + exponent)
	}
	const mostBytes = 64 // twice the widest decimal in use
	encoded := v.ByteArray()
	if len(encoded) == 0 || len(encoded) > mostBytes {
		return errorCell("#DECIMAL")
	}
	unscaled := new(big.Int).SetBytes(encoded)
	if encoded[0] >= 0x80 { // two's complement
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(encoded))))
	}
	return numberCell(unscaled.String() + exponent)
}

func uuidCell(v parquet.Value) format.Cell {
	b := v.ByteArray()
	return format.Cell{Kind: format.String, Text: fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])}
}

func dateCell(v parquet.Value) format.Cell {
	day := time.Unix(signed(v)*secondsInDay, 0).UTC()
	if !hasFourDigitYear(day) {
		return errorCell("#DATE")
	}
	return format.Cell{Kind: format.Date, Text: day.Format(time.DateOnly)}
}

func timeCell(v parquet.Value, unit time.Duration) format.Cell {
	count := signed(v)
	if count < 0 || count >= int64(secondsInDay*time.Second/unit) {
		return errorCell("#TIME")
	}
	moment := time.Unix(0, count*int64(unit)).UTC()
	return format.Cell{Kind: format.Time, Text: moment.Format(time.TimeOnly + fractionLayout(moment))}
}

func timestampCell(moment time.Time, isUTC bool) format.Cell {
	moment = moment.UTC()
	if !hasFourDigitYear(moment) {
		return errorCell("#DATE")
	}
	text := moment.Format("2006-01-02T15:04:05" + fractionLayout(moment))
	if isUTC {
		text += "Z"
	}
	return format.Cell{Kind: format.DateTime, Text: text}
}

// legacyTimestampCell reads the INT96 of Spark and Hive: nanoseconds in the day, then a Julian day. It names no zone.
func legacyTimestampCell(encoded []byte) format.Cell {
	const julianDayOf1970 = 2440588
	nanoseconds := int64(binary.LittleEndian.Uint64(encoded))
	day := int64(int32(binary.LittleEndian.Uint32(encoded[8:]))) - julianDayOf1970
	return timestampCell(time.Unix(day*secondsInDay, nanoseconds), false)
}

func hasFourDigitYear(moment time.Time) bool { return moment.Year() >= 1 && moment.Year() <= 9999 }

// fractionLayout shows a second's fraction in as many groups of three digits as it needs.
func fractionLayout(moment time.Time) string {
	fraction := time.Duration(moment.Nanosecond())
	switch {
	case fraction == 0:
		return ""
	case fraction%time.Millisecond == 0:
		return ".000"
	case fraction%time.Microsecond == 0:
		return ".000000"
	default:
		return ".000000000"
	}
}
