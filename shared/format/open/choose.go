package open

import (
	"bytes"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format/parquet"
	"sluice/shared/format/xls"
)

// chooseFormat returns the declared format or the extension's, if the content can be of it.
func (l *layer) chooseFormat(declared string) (*fileFormat, error) {
	chosen := formatOfExtension(l.extension())
	if declared != "" {
		chosen = formatNamed(declared)
		if chosen == nil {
			return nil, fault.Settingsf("`file_format` %q has no parser", declared)
		}
	}
	if chosen == nil {
		return nil, refuseExtension(l.extension())
	}
	name := chosen.names[0]
	switch {
	case l.startsWith(zipMagic) && !chosen.readsWorkbooks:
		return nil, fault.Refusalf("this is a workbook or a zip archive, not %s; name it .xlsx or .zip, or set `file_format` to xlsx", name)
	case xls.Matches(l.head) && !chosen.readsWorkbooks:
		return nil, fault.Refusalf("this is an Excel workbook, not %s; name it .xls, or set `file_format` to xls", name)
	case l.startsWith(parquet.Magic) && bytes.Contains(l.head, []byte{0}) && name != "parquet": // text can start with PAR1 too
		return nil, fault.Refusalf("this is Parquet, not %s; name it .parquet, or set `file_format` to parquet", name)
	default:
		return chosen, nil
	}
}

func refuseExtension(extension string) error {
	if extension == ".xlsb" {
		return fault.Refusalf("this is named as a binary .xlsb workbook, which cannot be read; " +
			"save it as .xlsx, or set `file_format` if it is really another format")
	}
	var names []string
	for _, f := range registry {
		names = append(names, f.names[0])
	}
	last := len(names) - 1
	return fault.Refusalf("the extension %q names no known format; set `file_format` to %s or %s",
		extension, strings.Join(names[:last], ", "), names[last])
}
