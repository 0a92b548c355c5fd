package tablefiles

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
)

// The versions of BIFF, and the kinds of record that any workbook has.
const (
	BIFF5 = 0x0500
	BIFF8 = 0x0600

	kindEOF        = 0x000A
	kindContinue   = 0x003C
	kindBoundSheet = 0x0085
	kindXF         = 0x00E0
	kindSST        = 0x00FC
	kindLabelSST   = 0x00FD
	kindDimensions = 0x0200
	kindNumber     = 0x0203
	kindBOF        = 0x0809

	maxRecord = 8224
)

// Words writes numbers of 16 bits.
func Words(numbers ...int) string {
	var out []byte
	for _, number := range numbers {
		out = binary.LittleEndian.AppendUint16(out, uint16(number))
	}
	return string(out)
}

// Longs writes numbers of 32 bits.
func Longs(numbers ...int) string {
	var out []byte
	for _, number := range numbers {
		out = binary.LittleEndian.AppendUint32(out, uint32(number))
	}
	return string(out)
}

// Float writes a float of 64 bits.
func Float(value float64) string {
	return string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(value)))
}

// Record writes a record of BIFF.
func Record(kind int, data string) string { return Words(kind, len(data)) + data }

// UTF16 writes a text's code units.
func UTF16(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = binary.LittleEndian.AppendUint16(out, unit)
	}
	return string(out)
}

// Text writes a text of BIFF8: its length, its flags and its characters, in one byte each if they are ASCII.
func Text(text string) string {
	wide := UTF16(text)
	if len(wide) == 2*len(text) {
		return Words(len(text)) + "\x00" + text
	}
	return Words(len(wide)/2) + "\x01" + wide
}

// Substream puts records between a BOF and an EOF.
func Substream(version, kind int, records string) string {
	return Record(kindBOF, Words(version, kind, 0, 0, 0, 0, 0, 0)) + records + Record(kindEOF, "")
}

// Sheet is a worksheet of BIFF. Its name is ASCII.
type Sheet struct {
	Name, Records string
	Hidden        bool
}

// Stream writes a workbook's records.
func Stream(version int, globals string, sheets ...Sheet) string {
	const globalsKind, worksheetKind = 0x0005, 0x0010
	entry := func(sheet Sheet, offset int) string {
		state := 0
		if sheet.Hidden {
			state = 1
		}
		name := string(rune(len(sheet.Name)))
		if version == BIFF8 {
			name += "\x00"
		}
		return Record(kindBoundSheet, Longs(offset)+Words(state)+name+sheet.Name)
	}
	start := len(Substream(version, globalsKind, globals))
	for _, sheet := range sheets {
		start += len(entry(sheet, 0))
	}
	var entries, contents string
	for _, sheet := range sheets {
		entries += entry(sheet, start+len(contents))
		contents += Substream(version, worksheetKind, sheet.Records)
	}
	return Substream(version, globalsKind, entries+globals) + contents
}

// XLS returns a workbook of BIFF8 that keeps text in shared strings, as Excel does.
func (t Table) XLS() string {
	var cells strings.Builder
	cells.WriteString(Record(kindDimensions, Longs(0, len(t.Rows)+1)+Words(0, len(t.Columns), 0)))
	indexes := map[string]int{}
	var texts []string
	t.cells(func(row, column int, text string, isNumber bool) {
		if isNumber {
			cells.WriteString(Record(kindNumber, Words(row, column, 0)+Float(floatOf(text))))
			return
		}
		_, known := indexes[text]
		if !known {
			indexes[text] = len(texts)
			texts = append(texts, text)
		}
		cells.WriteString(Record(kindLabelSST, Words(row, column, 0)+Longs(indexes[text])))
	}, func() {})
	globals := Record(kindXF, strings.Repeat("\x00", 20)) + sharedStrings(texts)
	return Compound("Workbook", Stream(BIFF8, globals, Sheet{Name: "Data", Records: cells.String()}))
}

func sharedStrings(texts []string) string {
	var out strings.Builder
	kind := kindSST
	data := []byte(Longs(len(texts), len(texts)))
	for _, text := range texts {
		encoded := Text(text)
		if len(data)+len(encoded) > maxRecord {
			out.WriteString(Record(kind, string(data)))
			kind = kindContinue
			data = nil
		}
		data = append(data, encoded...)
	}
	return out.String() + Record(kind, string(data))
}

// The layout of a compound file, and the marks in its table of links.
const (
	sectorSize    = 512
	linksInSector = sectorSize / 4
	linksInHeader = 109
	// A shorter stream would belong in the mini stream.
	shortestStream = 4096

	free, endOfChain, linkSector, indexSector = -1, -2, -3, -4
)

// Compound returns a compound file with one stream. Its sectors are the links, their index, the directory and the stream.
func Compound(name, stream string) string {
	stream = padded(stream, shortestStream, "\x00")
	streamSectors := len(stream) / sectorSize
	linkSectors := streamSectors/(linksInSector-2) + 2
	var places []int
	for i := range linkSectors {
		places = append(places, i)
	}
	inIndex := slices.Collect(slices.Chunk(places[min(linksInHeader, linkSectors):], linksInSector-1))
	var index string
	firstIndex := endOfChain
	for i, chunk := range inIndex {
		firstIndex = linkSectors
		next := linkSectors + i + 1
		if i == len(inIndex)-1 {
			next = endOfChain
		}
		index += padded(Longs(chunk...), sectorSize-4, "\xff") + Longs(next)
	}
	links := slices.Concat(slices.Repeat([]int{linkSector}, linkSectors), slices.Repeat([]int{indexSector}, len(inIndex)), []int{endOfChain})
	streamStart := len(links)
	for i := 1; i < streamSectors; i++ {
		links = append(links, streamStart+i)
	}
	links = append(links, endOfChain)

	header := padded("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 24, "\x00") + Words(0x3E, 3, 0xFFFE, 9, 6, 0, 0, 0) +
		Longs(0, linkSectors, streamStart-1, 0, shortestStream, endOfChain, 0, firstIndex, len(inIndex)) +
		Longs(places[:min(linksInHeader, linkSectors)]...)
	const rootKind, streamKind = 5, 2
	directory := directoryEntry("Root Entry", rootKind, 1) + Longs(endOfChain, 0, 0) +
		directoryEntry(name, streamKind, free) + Longs(streamStart, len(stream), 0)
	return padded(header, sectorSize, "\xff") + padded(Longs(links...), linkSectors*sectorSize, "\xff") +
		index + padded(directory, sectorSize, "\x00") + stream
}

// directoryEntry writes an entry up to its first sector and size.
func directoryEntry(name string, kind, child int) string {
	const black = 1 << 8
	return padded(padded(UTF16(name), 64, "\x00")+Words(2*len(name)+2, black|kind)+Longs(free, free, child), 116, "\x00")
}

// padded fills content to a multiple of size.
func padded(content string, size int, filler string) string {
	return content + strings.Repeat(filler, (size-len(content)%size)%size)
}
