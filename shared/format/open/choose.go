package open

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"sluice/shared/fault"
)

// compoundFileMagic starts an .xls workbook, and a password-protected one of any kind.
const compoundFileMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// unsupported describes the spreadsheets that are known, but have no entry in the registry.
var unsupported = map[string]string{
	".xls":  "an old .xls workbook (Excel 97-2003)",
	".xlsb": "a binary .xlsb workbook",
	".ods":  "an OpenDocument (.ods) spreadsheet",
}

// chooseFormat returns the declared format or the extension's, if the content can be of it.
func (l *layer) chooseFormat(declared string) (*fileFormat, error) {
	chosen := formatOfExtension(l.extension())
	if declared != "" {
		chosen = formatNamed(declared)
		if chosen == nil {
			return nil, fault.Settingsf("`file_format` %q has no parser", declared)
		}
	}
	if l.startsWith(compoundFileMagic) {
		return nil, refuseCompoundFile(l.content)
	}
	if chosen == nil {
		return nil, refuseExtension(l.extension())
	}
	return chosen, l.checkSignature(chosen)
}

func (l *layer) checkSignature(chosen *fileFormat) error {
	if l.startsWith(chosen.signature.magic) {
		return nil
	}
	if chosen.signature.magic != "" {
		return chosen.signature.refuse(l.head)
	}
	actual := findFormat(func(f fileFormat) bool { return l.startsWith(f.signature.magic) })
	if actual == nil {
		return nil
	}
	return fault.Refusalf("this is %s, not %s; name it %s, or set `file_format` to %s",
		actual.signature.description, chosen.names[0], actual.signature.rename, actual.names[0])
}

func refuseExtension(extension string) error {
	description, known := unsupported[extension]
	if known {
		return fault.Refusalf("this is named as %s, which cannot be read; "+
			"save it as .xlsx, or set `file_format` if it is really another format", description)
	}
	var names []string
	for _, f := range registry {
		names = append(names, f.names[0])
	}
	last := len(names) - 1
	return fault.Refusalf("the extension %q names no known format; set `file_format` to %s or %s",
		extension, strings.Join(names[:last], ", "), names[last])
}

func refuseCompoundFile(content *io.SectionReader) error {
	if isEncryptedWorkbook(content) {
		return fault.Refusalf("the workbook is password-protected (encrypted); " +
			"save it without a password, and use PGP if it must be encrypted")
	}
	return fault.Refusalf("this is %s, which cannot be read; save it as .xlsx", unsupported[".xls"])
}

// isEncryptedWorkbook tells the two uses of a compound file apart. Both are refused, so an error is just a no.
func isEncryptedWorkbook(content *io.SectionReader) bool {
	// Directory entries are 128 bytes each, aligned, and start with the stream's name in UTF-16.
	name := []byte(strings.Join(strings.Split("EncryptedPackage", ""), "\x00"))
	entries := bufio.NewReader(io.NewSectionReader(content, 0, content.Size()))
	entry := make([]byte, 128)
	for {
		if _, err := io.ReadFull(entries, entry); err != nil {
			return false
		}
		if bytes.HasPrefix(entry, name) {
			return true
		}
	}
}
