package open

import (
	"bufio"
	"bytes"
	"io"
	"path"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/job"
)

const compoundFileMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

var formats = map[string]job.Format{
	".csv": job.CSV, ".txt": job.CSV, ".dat": job.CSV, ".psv": job.CSV,
	".tsv": job.TSV, ".tab": job.TSV,
	".xlsx": job.XLSX, ".xlsm": job.XLSX, ".xltx": job.XLSX, ".xltm": job.XLSX,
	".json": job.JSON, ".jsonl": job.JSONL, ".ndjson": job.JSONL,
	".xml": job.XML,
}

var unreadable = map[string]string{
	".xls":  "an old .xls workbook (Excel 97-2003)",
	".xlsb": "a binary .xlsb workbook",
	".ods":  "an OpenDocument (.ods) spreadsheet",
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

// chooseFormat returns the declared format or the extension's, if the content can be of it.
func (l *layer) chooseFormat(declared job.Format) (job.Format, error) {
	chosen := declared
	if chosen == "" {
		chosen = formats[l.extension()]
	}
	isWorkbook, isZip := chosen == job.XLSX || chosen == job.XLSM, l.startsWith(zipMagic)
	switch {
	case l.startsWith(compoundFileMagic) && isEncryptedWorkbook(l.content):
		return "", fault.Refusalf("the workbook is password-protected (encrypted); save it without a password, and use PGP if it must be encrypted")
	case l.startsWith(compoundFileMagic):
		return "", fault.Refusalf("this is %s, which cannot be read; save it as .xlsx", unreadable[".xls"])
	case chosen == "" && unreadable[l.extension()] != "":
		return "", fault.Refusalf("this is named as %s, which cannot be read; save it as .xlsx, or set `file_format` if it is really another format", unreadable[l.extension()])
	case chosen == "":
		return "", fault.Refusalf("the extension %q names no known format; set `file_format` to csv, tsv, xlsx, json, jsonl or xml", l.extension())
	case isWorkbook && l.content.Size() == 0:
		return "", fault.Refusalf("the workbook is empty (0 bytes); send it again")
	case isWorkbook && bytes.HasPrefix(bytes.TrimLeft(l.head, "\xef\xbb\xbf \t\r\n"), []byte("<")):
		return "", fault.Refusalf("this is HTML or XML, not a workbook; save it as .xlsx in a spreadsheet program")
	case isWorkbook && !isZip:
		return "", fault.Refusalf("this is not a workbook; if it is delimited text, name it .csv or set `file_format` to csv")
	case !isWorkbook && isZip:
		return "", fault.Refusalf("this is a workbook or a zip archive, not %s; name it .xlsx or .zip, or set `file_format` to xlsx", chosen)
	default:
		return chosen, nil
	}
}

// isEncryptedWorkbook tells the two uses of a compound file apart. Both are refused, so an error is just a no.
func isEncryptedWorkbook(content *io.SectionReader) bool {
	// Directory entries are 128 bytes each, aligned, and start with the stream's name in UTF-16.
	name := []byte(strings.Join(strings.Split("EncryptedPackage", ""), "\x00"))
	entries := bufio.NewReader(io.NewSectionReader(content, 0, content.Size()))
	for entry := make([]byte, 128); ; {
		if _, err := io.ReadFull(entries, entry); err != nil {
			return false
		}
		if bytes.HasPrefix(entry, name) {
			return true
		}
	}
}
