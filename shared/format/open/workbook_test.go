package open

import (
	"testing"

	ft "sluice/internal/formattest"
	"sluice/internal/tablefiles"
)

func TestTextThatIsCalledXLS(t *testing.T) {
	const page = "<table><tr><th>Caf\xe9</table>"
	with := func(content, encoding string) ft.Result {
		return read(t, content, input{Name: "in.xls", Options: Options{Encoding: encoding}})
	}
	with(`<meta http-equiv=Content-Type content="text/html; charset=windows-1252">`+page, "").Want(t, "1: Café")
	with("Report of today"+page, "latin1").Want(t, "1: Café")
	with("id;text\n1;<table>\n", "").Want(t, "1: id|text", "2: 1|<table>")
	ft.Refused(t, with(page, "").Err, "`encoding`")
	ft.Refused(t, with("<!DOCTYPE html><title>Sign in</title>", "").Err, "sign-in")
	ft.Refused(t, with("MIME-Version: 1.0\nContent-Type: multipart/related", "").Err, "MHTML")
	ft.Refused(t, with(`<?xml version="1.0"?><a/>`, "").Err, "`file_format` to xml")
}

func TestRecordPathReadsExcelXMLAsPlainXML(t *testing.T) {
	book := tablefiles.ExcelXMLOf(`<Worksheet><Table><Row><Cell>a</Cell></Row></Table></Worksheet>`)
	read(t, book, input{Name: "in.xml", Options: Options{RecordPath: "Row"}}).Want(t, "2: a")
}
