package fixed

import (
	"testing"

	ft "sluice/internal/formattest"
)

var columns = []Column{{Name: "id", First: 1, Last: 4}, {Name: "name", First: 6, Last: 11}, {Name: "land", First: 12, Last: 13}}

const records = "V001 MüllerDE\nV002 Bolt  GB\n"

func read(t *testing.T, content string, options Options) ft.Result {
	options.Columns = columns
	return ft.Read(t, Sheet(ft.File(content), options))
}

func TestLines(t *testing.T) {
	for content, want := range map[string][]string{
		records:                                 {"1: V001|Müller|DE", "2: V002|Bolt|GB"},
		"V001 Acme\r\n\r\nV002 Bolt  GB\r\x1a":  {"1: V001|Acme|", "3: V002|Bolt|GB"},
		"CODE NAME  CC\n" + records:             {"2: V001|Müller|DE", "3: V002|Bolt|GB"},
		"NR   FIRMA LD\n---- --------\nV1   a":  {"3: V1|a|"},
		"ID   Acme  DE\nID   Bolt  GB\n":        {"1: ID|Acme|DE", "2: ID|Bolt|GB"},
		records + "V003 Cog\n":                  {"1: V001|Müller|DE", "2: V002|Bolt|GB", "3: V003|Cog|"},
		records + "V003 Cog":                    {"1: V001|Müller|DE", "2: V002|Bolt|GB", "3: fault"},
		records + "V003 Zoë  FR\n":              {"1: V001|Müller|DE", "2: V002|Bolt|GB", "3: fault"},
		records + "V003 Too longFR\n":           {"1: V001|Müller|DE", "2: V002|Bolt|GB", "3: fault"},
		records + "TRL2\n":                      {"1: V001|Müller|DE", "2: V002|Bolt|GB", "3: fault"},
		"V1   a\n(1 row affected)\n":            {"1: V1|a|", "2: fault"},
		"V1   a\n*** End of report ***\n":       {"1: V1|a|", "2: fault"},
		"V001 Zoë  FR\nV002 Bolt  GB\nV3   a\n": {"1: fault", "2: V002|Bolt|GB", "3: V3|a|"},
	} {
		t.Run(content, func(t *testing.T) { read(t, content, Options{}).Want(t, want...) })
	}
}

func TestHeaderAndTrailer(t *testing.T) {
	read(t, "HDR20240325\n\n"+records+"TRL 0002\n\n", Options{HeaderRow: new(2), Trailer: `TRL (\d+)`}).
		Want(t, "3: V001|Müller|DE", "4: V002|Bolt|GB", "5: TRL 0002")
	read(t, "ID   NAME\n", Options{HeaderRow: new(0)}).Want(t, "1: ID|NAME|")
	ft.Refused(t, read(t, "HDR20240325\n"+records, Options{}).Err, "line 1 may be a header; set `header_row`")
	ft.Refused(t, read(t, "NR   FIRMA LD\n"+records, Options{}).Err, "line 1 may be a header")
}

func TestRefusals(t *testing.T) {
	ft.Refused(t, read(t, "V001 MüllerDEV002 Bolt  GB", Options{}).Err, "no line ends")
	ft.Refused(t, read(t, "V001 M\xfcllerDE\n", Options{}).Err, "`encoding`")
	_, err := ft.Drain(t, Sheet(ft.Endless(records, "x"), Options{Columns: columns}))
	ft.Refused(t, err, "line 3: the row is larger")
	_, err = ft.Drain(t, Sheet(ft.File(records), Options{}))
	ft.SettingsFault(t, err, "position")
}

func FuzzLines(f *testing.F) {
	f.Add("CODE NAME  CC\r\n----\n"+records+"TRL2\x1a", true)
	f.Add(records+"V003 Too longFR", false)
	f.Fuzz(func(t *testing.T, content string, hasTrailer bool) {
		var options Options
		if hasTrailer {
			options.Trailer = "TRL"
		}
		read(t, content, options)
	})
}
