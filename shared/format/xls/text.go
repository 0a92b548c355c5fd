package xls

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
)

// The flags of a text in BIFF8.
const (
	flagWide     = 1
	flagPhonetic = 4
	flagRich     = 8
)

// text reads a text of that many characters, or in BIFF5 bytes.
func (w *workbook) text(r *records, length int) string {
	if length == 0 && len(r.data) == 0 { // some writers leave out an empty text's flags
		return ""
	}
	if w.isBIFF8 {
		return unicodeText(r, length)
	}
	var encoded []byte
	for len(encoded)+len(r.data) < length {
		encoded = append(encoded, r.take(len(r.data))...)
		if !r.hasMore() {
			break
		}
	}
	encoded = append(encoded, r.take(length-len(encoded))...)
	text, err := w.decode(encoded)
	r.stop(err)
	return text
}

// unicodeText reads a text of BIFF8, less its formatting and its phonetic guide.
func unicodeText(r *records, length int) string {
	flags := r.uint8()
	extra := 0
	if flags&flagRich != 0 {
		const runSize = 4
		extra += runSize * r.uint16()
	}
	if flags&flagPhonetic != 0 {
		extra += r.uint32()
	}
	var text string
	if flags&flagWide == 0 && length <= len(r.data) && isASCII(r.data[:length]) {
		text = string(r.take(length))
	} else {
		text = string(utf16.Decode(codeUnits(r, length, flags)))
	}
	r.skip(extra)
	return text
}

// codeUnits reads characters that may run on through Continue records, each of which says anew how wide they are.
func codeUnits(r *records, length, flags int) []uint16 {
	units := make([]uint16, 0, length)
	for len(units) < length && r.err == nil {
		switch {
		case len(r.data) == 0 && !r.hasMore():
			r.stop(spreadsheet.Damaged("a text is cut short"))
		case r.kind == kindContinue && r.isAtStart():
			flags = r.uint8()
		case flags&flagWide != 0:
			units = append(units, uint16(r.uint16()))
		default:
			units = append(units, uint16(r.uint8()))
		}
	}
	return units
}

func (r *records) isAtStart() bool { return int64(len(r.data)) == r.end-r.start-headerSize }

func isASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}

// decode reads a text of BIFF5, by the job's encoding or else the workbook's code page.
func (w *workbook) decode(encoded []byte) (string, error) {
	if isASCII(encoded) {
		return string(encoded), nil
	}
	name := w.options.Encoding
	if name == "" {
		name = encodingOfCodePage(w.codePage)
	}
	found, err := format.Encoding(name)
	if err != nil {
		return "", fault.Refusalf("the workbook's code page %d is not known; set `encoding`, or save it as .xlsx", w.codePage)
	}
	decoded, err := found.NewDecoder().String(string(encoded))
	if err != nil || strings.ContainsRune(decoded, utf8.RuneError) {
		return "", fault.Refusalf("the text %.40q is not in the workbook's encoding; "+
			"set `encoding` to the one that it was saved in, for example windows-1252", encoded)
	}
	return decoded, nil
}

// encodingNames are the code pages that are not named windows-N or ibmN. Without a code page, text must be UTF-8.
var encodingNames = map[int]string{
	0: "utf-8", 367: "windows-1252", 858: "ibm00858", 874: "windows-874", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5",
	10000: "macintosh", 10007: "x-mac-cyrillic", 32768: "macintosh", 32769: "windows-1252", 65001: "utf-8",
}

func encodingOfCodePage(codePage int) string {
	name, known := encodingNames[codePage]
	switch {
	case known:
		return name
	case codePage < 1000:
		return fmt.Sprint("ibm", codePage)
	default:
		return fmt.Sprint("windows-", codePage)
	}
}
