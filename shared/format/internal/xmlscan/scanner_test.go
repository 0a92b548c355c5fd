package xmlscan

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	ft "sluice/internal/formattest"
)

func trace(s *Scanner) string {
	var out strings.Builder
	for {
		switch s.Next() {
		case Start:
			fmt.Fprintf(&out, "(%s", s.Name)
			for _, attr := range s.Attrs {
				fmt.Fprintf(&out, " %s=%s", attr.Name, attr.Value)
			}
			out.WriteString(":")
			text, ok := s.SoleChild("v")
			if ok {
				out.WriteString("(v:" + text + "))")
			}
		case Text:
			out.WriteString(s.Text)
		case End:
			out.WriteString(")")
		default:
			return out.String()
		}
	}
}

// scan also checks that the outcome is the same wherever the blocks end.
func scan(t *testing.T, document string) (string, error) {
	t.Helper()
	whole := New(strings.NewReader(document))
	got := trace(whole)
	for _, size := range []int{1, 2, 3, 7} {
		s := &Scanner{source: strings.NewReader(document), block: make([]byte, size)}
		pieces := trace(s)
		if pieces != got || fmt.Sprint(s.Err()) != fmt.Sprint(whole.Err()) {
			t.Errorf("in blocks of %d: %q, %v; whole: %q, %v", size, pieces, s.Err(), got, whole.Err())
		}
	}
	return got, whole.Err()
}

var wellFormed = map[string]string{
	`<a><c><v>1</v></c><c><v>&lt;</v></c><c><v>2</v><v/></c><c><c/><v>3</v></c></a>`: "(a:(c:(v:1))(c:(v:<))(c:(v:2)(v:))(c:(c:)(v:3)))",
	`<a/>`: "(a:)",
	`<?xml version="1.0"?><!-- <x> --><a><?pi > ?>x<!---->y</a> <!-- end -->`: "(a:xy)",
	`<p:a p:k = 'v"' k="a>b"` + "\n" + `><é.1-_ /></p:a >`:                    `(a k=v" k=a>b:(é.1-_:))`,
	`<a k="&lt;&#9;">&amp;lt;&gt;&quot;&apos;&#233;&#x1F600;</a>`:             "(a k=<\t:&lt;>\"'é😀)",
	"<a>1\r\n2\r3&#13;<![CDATA[<&amp;]]\r\n]]></a>":                           "(a:1\n2\n3\r<&amp;]]\n)",
	`<!DOCTYPE a SYSTEM "a>.dtd" [<!-- ' --><!ENTITY e "]>">]><a/>`:           "(a:)",
}

func TestWellFormed(t *testing.T) {
	for document, want := range wellFormed {
		got, err := scan(t, document)
		ft.Must(t, err)
		ft.Equal(t, got, want)
		for end := range strings.LastIndex(document, "a") {
			if _, err := scan(t, document[:end]); err == nil {
				t.Errorf("%q passes for a whole document", document[:end])
			}
		}
	}
}

func TestMalformedGivesItsLine(t *testing.T) {
	for _, document := range []string{
		"<a>\n</b>", "<a>\n</ab>", "<a>\n<b>", "<a/>\n<a/>", "<a/>\n</a>", "\n<![CDATA[x]]><a/>", "<a>\n<1/></a>", "<a>\n< b/></a>",
		"<a>\n<b k=v/></a>", "<a>\n<b k/></a>", "<a>\n<b k='1'j='2'/></a>", "<a>\n<b k='1' k='2'/></a>", "<a>\n<b k='<'/></a>",
		"<a>\n<b>R&D</b></a>", "<a>\n<b>&nbsp;</b></a>", "<a>\n<b>&#0;</b></a>", "<a>\n<b k='&#xD800;'/></a>", "<a>\n<!DOCTYPE a></a>",
		"<!DOCTYPE a [<!ENTITY e 'declared'>]>\n<a>&e;</a>", "<?pi\n?>text<a/>",
	} {
		_, err := scan(t, document)
		syntax, ok := errors.AsType[*SyntaxError](err)
		if !ok || syntax.Line != 2 {
			t.Errorf("%q gives %v, want an error on line 2", document, err)
		}
	}
}

func TestSourceErrorIsKept(t *testing.T) {
	broken := errors.New("broken")
	s := New(io.MultiReader(strings.NewReader("<a/>"), iotest.ErrReader(broken)))
	trace(s)
	if !errors.Is(s.Err(), broken) {
		t.Errorf("got %v, want the source's error", s.Err())
	}
}

func FuzzScanner(f *testing.F) {
	for document := range wellFormed {
		f.Add(document)
	}
	f.Fuzz(func(t *testing.T, document string) {
		if !utf8.ValidString(document) {
			return
		}
		got, err := scan(t, document)
		if err != nil || strings.Contains(document, "<!DOCTYPE") { // encoding/xml only skims a DOCTYPE
			return
		}
		want, ok := traceOfOracle(document)
		if ok {
			ft.Equal(t, got, want)
		}
	})
}

func traceOfOracle(document string) (string, bool) {
	var out strings.Builder
	for decoder, depth := xml.NewDecoder(strings.NewReader(document)), 0; ; {
		token, err := decoder.RawToken()
		if err != nil {
			return out.String(), errors.Is(err, io.EOF)
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			fmt.Fprintf(&out, "(%s", token.Name.Local)
			for _, attr := range token.Attr {
				fmt.Fprintf(&out, " %s=%s", attr.Name.Local, attr.Value)
			}
			out.WriteString(":")
		case xml.CharData:
			if depth > 0 {
				out.Write(token)
			}
		case xml.EndElement:
			depth--
			out.WriteString(")")
		}
	}
}
