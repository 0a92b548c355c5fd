package dataset

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"sluice/shared/record"
)

const (
	// workbookDigits is how many digits of a number a workbook keeps.
	workbookDigits = 15
	// maxCellLength counts UTF-16 units.
	maxCellLength = 32767
)

type sheetColumn struct {
	letters string
	// dates is nil unless the column holds dates.
	dates *dateStyle
}

// sheetRow writes the XML of one row after another.
type sheetRow struct {
	number int
	label  string
	xml    []byte
}

func (r *sheetRow) write(texts ...string) {
	for _, text := range texts {
		r.xml = append(r.xml, text...)
	}
}

func (r *sheetRow) start() {
	r.number++
	r.label = strconv.Itoa(r.number)
	r.xml = r.xml[:0]
	r.write(`<row r="`, r.label, `">`)
}

// end returns the row, which is good until the next starts.
func (r *sheetRow) end() []byte {
	r.write(`</row>`)
	return r.xml
}

// add writes a cell. What a workbook would round or shift is written as text, and text is never a formula.
func (r *sheetRow) add(column *sheetColumn, value record.Value) error {
	if value.Kind == record.Absent || value.Kind == record.Null {
		return nil
	}
	r.write(`<c r="`, column.letters, r.label)
	serial, isDate := serialOf(value, column.dates)
	switch {
	case value == record.BoolOf(true):
		r.write(`" t="b"><v>1</v></c>`)
	case value == record.BoolOf(false):
		r.write(`" t="b"><v>0</v></c>`)
	case value.Kind == record.Number && digitsOf(value.Text) <= workbookDigits:
		r.write(`"><v>`, value.Text, `</v></c>`)
	case isDate:
		r.write(`" s="`, column.dates.index, `"><v>`)
		r.xml = strconv.AppendFloat(r.xml, serial, 'g', workbookDigits, 64)
		r.write(`</v></c>`)
	default:
		return r.addText(textOf(value))
	}
	return nil
}

// serialOf returns a date as a workbook counts days.
func serialOf(value record.Value, style *dateStyle) (serial float64, ok bool) {
	const unixEpochSerial, day = 25569, 24 * 60 * 60
	// Programs disagree on the days before March 1900.
	if style == nil || value.Kind != record.String || len(value.Text) != len(style.layout) || value.Text < "1900-03" {
		return 0, false
	}
	at, err := time.Parse(style.layout, value.Text)
	return unixEpochSerial + float64(at.Unix())/day, err == nil
}

// digitsOf counts a number's digits from the first that is not zero.
func digitsOf(number string) int {
	digits := strings.TrimLeft(number, "-0.")
	return len(digits) - strings.Count(digits, ".")
}

// characterCode matches the start of what a workbook reads as the code of another character.
var characterCode = regexp.MustCompile(`^_x[[:xdigit:]]{4}_`)

// addText refuses the text that a workbook cannot hold.
func (r *sheetRow) addText(text string) error {
	r.write(`" t="inlineStr"><is><t`)
	if len(strings.TrimSpace(text)) < len(text) || strings.Contains(text, "\n") {
		r.write(` xml:space="preserve"`)
	}
	xml := append(r.xml, '>')
	length := 0
	for at, c := range text {
		length += utf16.RuneLen(c)
		switch {
		case c == '<':
			xml = append(xml, "&lt;"...)
		case c == '>':
			xml = append(xml, "&gt;"...)
		case c == '&':
			xml = append(xml, "&amp;"...)
		case c == '\r':
			xml = append(xml, "&#xD;"...)
		case c == '_' && characterCode.MatchString(text[at:]):
			xml = append(xml, "_x005F_"...)
		case c < ' ' && c != '\t' && c != '\n' || c == 0xfffe || c == 0xffff:
			return fmt.Errorf("a workbook cannot hold the character %U", c)
		default:
			xml = utf8.AppendRune(xml, c)
		}
	}
	if length > maxCellLength {
		return fmt.Errorf("the text has %d characters, and a cell holds %d", length, maxCellLength)
	}
	r.xml = xml
	r.write(`</t></is></c>`)
	return nil
}
