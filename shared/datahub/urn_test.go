package datahub

import (
	"testing"

	"sluice/shared/schema"
)

func TestFileURNs(t *testing.T) {
	for _, c := range []struct{ root, path, sheet, want string }{
		{root: "s3://docs", path: "fin/a.xlsx", sheet: " Q1 ", want: "excel,docs/fin/[a.xlsx]Q1"},
		{root: "s3://docs", path: "a (2).xlsx", sheet: "5%, Köln␟", want: "excel,docs/[a %282%29.xlsx]5%%2C Köln%E2%90%9F"},
		{root: "s3://docs", path: "x//../a.csv", want: "s3,docs/x//../a.csv"},
		{root: "file://", path: "a.xlsx", sheet: "S", want: "excel,[a.xlsx]S"},
		{root: "file://", path: "./in//a.xlsx", sheet: "S", want: "excel,in/[a.xlsx]S"},
		{root: "file://", path: "/srv/a.xlsx", sheet: "S", want: "excel,srv/[a.xlsx]S"},
		{root: "file://", path: "in/a.HTML", sheet: "Table 1", want: "file,in/a.HTML"},
		{root: "sftp://example.com", path: "/out/a.csv", want: "file,example.com/out/a.csv"},
	} {
		got := fileKey(c.root, schema.FilePart{Path: c.path, Sheet: c.sheet}).urn("DEV")
		want := "urn:li:dataset:(urn:li:dataPlatform:" + c.want + ",DEV)"
		if got != want {
			t.Errorf("%s in %s is %s, want %s", c.path, c.root, got, want)
		}
	}
}

func TestTableKey(t *testing.T) {
	key, ok := tableKey("arn:aws-cn:dynamodb:cn-north-1:123456789012:table/prod.data.items")
	if !ok || key.name != "123456789012.cn-north-1.prod.data.items" {
		t.Errorf("got %q, %t", key.name, ok)
	}
	_, ok = tableKey("")
	if ok {
		t.Error("a table without an ARN has a key")
	}
}
