package columnar

import (
	"encoding/binary"
	"strings"

	"sluice/shared/record"
)

const (
	delimiters = ",;\t|"
	// sampleSize is how much of a block chooses its delimiter.
	sampleSize = 16 << 10
	// The fields of a line beyond maxColumns all go to the last column.
	maxColumns = 2048
)

// delimited is the Layout of text such as CSV. It takes any bytes: a wrong guess costs only room.
// Column 0 is the delimiter. The others hold fields, each with the delimiter or line feed that ends it.
type delimited struct{}

func (delimited) Split(data string, into *Columns) {
	delimiter := commonestDelimiter(data[:min(len(data), sampleSize)])
	*into.At(0) = []byte{delimiter}
	for index := 1; data != ""; {
		column := into.At(index)
		*column, data = moveField(*column, data, delimiter)
		index = columnAfter(index, *column)
	}
}

func (delimited) Join(out []byte, columns []string) []byte {
	delimiter := columns[0][0]
	for index := 1; index < len(columns) && columns[index] != ""; {
		out, columns[index] = moveField(out, columns[index], delimiter)
		index = columnAfter(index, out)
	}
	return out
}

func commonestDelimiter(sample string) (delimiter byte) {
	most := -1
	for _, candidate := range []byte(delimiters) {
		count := strings.Count(sample, string(candidate))
		if count > most {
			delimiter, most = candidate, count
		}
	}
	return delimiter
}

func columnAfter(index int, written []byte) int {
	if written[len(written)-1] == '\n' {
		return 1
	}
	return min(index+1, maxColumns)
}

// moveField appends the first field of text, with the byte that ends it, and returns the rest. Where a field ends depends
// on nothing after that byte, which is why Join finds the same fields in the columns as Split did in the rows.
func moveField(out []byte, text string, delimiter byte) (_ []byte, rest string) {
	for text != "" && text[0] == '"' { // again after a doubled quote
		length := strings.IndexByte(text[1:], '"') + 2
		if length == 1 {
			return append(out, text...), ""
		}
		out, text = append(out, text[:length]...), text[length:]
	}
	// Copying whole words as they are searched is much faster for short fields than a call to copy each.
	for len(text) >= record.WordSize {
		word := record.WordOf(text)
		out = binary.LittleEndian.AppendUint64(out, uint64(word))
		found := word.Equal(delimiter) | word.Equal('\n')
		if found != 0 {
			length := record.FirstFound(found) + 1
			return out[:len(out)-record.WordSize+length], text[length:]
		}
		text = text[record.WordSize:]
	}
	for i := range len(text) {
		if text[i] == delimiter || text[i] == '\n' {
			return append(out, text[:i+1]...), text[i+1:]
		}
	}
	return append(out, text...), ""
}
