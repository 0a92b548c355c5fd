package htmltable

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sluice/shared/fault"
	"sluice/shared/format"
)

// tokens gives a page's tags and visible texts.
type tokens struct {
	tokenizer *html.Tokenizer
	err       error
	// styles, unless it is nil, takes the style sheets and comments on the way.
	styles *styles

	// kind is a start tag, an end tag or a text.
	kind       html.TokenType
	tag        atom.Atom
	start, end int64
}

func newTokens(page io.Reader) *tokens {
	tokenizer := html.NewTokenizer(page)
	tokenizer.SetMaxBuf(format.MaxRowSize)
	return &tokens{tokenizer: tokenizer}
}

func (t *tokens) next() bool {
	for {
		isCode := t.kind == html.StartTagToken && (t.tag == atom.Script || t.tag == atom.Style || t.tag == atom.Noscript)
		t.kind = t.tokenizer.Next()
		t.start = t.end
		t.end += int64(len(t.tokenizer.Raw()))
		switch t.kind {
		case html.ErrorToken:
			t.stop(t.tokenizer.Err())
			return false
		case html.TextToken:
			if !isCode {
				return true
			}
			if t.styles != nil && t.tag == atom.Style {
				t.styles.readCSS(t.text())
			}
		case html.CommentToken:
			if t.styles != nil {
				t.styles.readComment(t.tokenizer.Raw())
			}
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			if t.kind == html.SelfClosingTagToken {
				t.kind = html.StartTagToken
			}
			name, _ := t.tokenizer.TagName()
			t.tag = atom.Lookup(name)
			return true
		default:
		}
	}
}

func (t *tokens) stop(err error) {
	switch {
	case errors.Is(err, html.ErrBufferExceeded):
		t.err = fault.Refusalf("a tag or text in the page is larger than the limit of %d MB; shorten it", format.MaxRowSize>>20)
	case !errors.Is(err, io.EOF):
		t.err = err
	}
}

// text returns the latest text, which is valid until the next token.
func (t *tokens) text() []byte { return t.tokenizer.Text() }

// mentions reports whether the latest token holds that text, which is quicker to tell than its attributes.
func (t *tokens) mentions(text string) bool { return bytes.Contains(t.tokenizer.Raw(), []byte(text)) }

// attributes are those that matter.
type attributes struct {
	// These are in lower case.
	kind, role, colspan, rowspan string
	// class and style are valid until the next token.
	class, style []byte
	stored       storedValue
}

// attributes reads those of the latest start tag. It can be called once for each.
func (t *tokens) attributes() attributes {
	var found attributes
	for more := true; more; {
		var name, value []byte
		name, value, more = t.tokenizer.TagAttr()
		switch string(name) {
		case "type":
			found.kind = plain(value)
		case "role":
			found.role = plain(value)
		case "colspan":
			found.colspan = plain(value)
		case "rowspan":
			found.rowspan = plain(value)
		case "class":
			found.class = value
		case "style":
			found.style = value
		case "x:num":
			found.stored = storedValue{kind: format.Number, text: string(value)}
		case "x:str":
			found.stored = storedValue{kind: format.String, text: string(value)}
		case "x:bool":
			found.stored = storedValue{kind: format.Bool, text: string(value)}
		case "x:err":
			found.stored = storedValue{kind: format.Error, text: string(value)}
		}
	}
	return found
}

func plain(value []byte) string { return strings.ToLower(strings.TrimSpace(string(value))) }

// isBlank counts a no-break space as blank, since that is how an empty cell is often written.
func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }
