package open

import (
	"testing"

	ft "sluice/internal/formattest"
)

func TestZipMember(t *testing.T) {
	archive := ft.Zip(t, map[string]string{"out/a-2024.csv": table, "out/b.csv": "x", "readme.txt": "x", "__MACOSX/out/._a-2024.csv": "x"})
	with := func(content, expression string) ft.Result {
		return read(t, content, input{Name: "in.zip", Options: Options{ZipMember: expression}})
	}
	for _, expression := range []string{`a-\d+\.csv`, `^a-.*$`, `^out/a`} {
		with(archive, expression).Want(t, tableRows...)
	}
	with(zipped(t, "inner.zip", archive), "a-2024").Want(t, tableRows...)
	ft.Refused(t, with(archive, "").Err, "set `zip_member`")
	ft.Refused(t, with(archive, `\.csv$`).Err, `matches 2 .*"out/a-2024.csv", "out/b.csv"`)
	ft.Refused(t, with(zipped(t, "b.csv", table), "^a").Err, `matches none .*"b.csv"`)
}
