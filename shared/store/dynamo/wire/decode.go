package wire

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"sluice/shared/record"
)

// maxDepth is far more than any item has, and keeps broken input from exhausting the stack.
const maxDepth = 8 * record.MaxDepth

// Decoder reads JSON from start to end. After its first fault it finds nothing more, and Err has the cause.
type Decoder struct {
	text    string
	offset  int
	depth   int
	err     error
	fields  []record.Field // a stack, shared by nested maps
	encoded []byte
}

// NewDecoder reads text.
func NewDecoder(text string) *Decoder { return &Decoder{text: text} }

// Err returns the first fault.
func (d *Decoder) Err() error { return d.err }

func (d *Decoder) fail(cause error) {
	if d.err == nil {
		d.err = fmt.Errorf("byte %d of DynamoDB JSON: %w", d.offset, cause)
	}
	d.offset = len(d.text)
}

// peek skips white space and returns the next byte, or zero at the end.
func (d *Decoder) peek() byte {
	for ; d.offset < len(d.text); d.offset++ {
		c := d.text[d.offset]
		if c > ' ' {
			return c
		}
	}
	return 0
}

func (d *Decoder) expect(c byte) {
	if d.peek() == c {
		d.offset++
	} else {
		d.fail(fmt.Errorf("expected %q", c))
	}
}

// open enters an object or array, and reports whether it has a member. Null counts as empty.
func (d *Decoder) open(opening, closing byte) bool {
	if d.peek() == 'n' && strings.HasPrefix(d.text[d.offset:], "null") {
		d.offset += len("null")
		return false
	}
	d.expect(opening)
	if d.peek() == closing {
		d.offset++
		return false
	}
	d.depth++
	if d.depth > maxDepth {
		d.fail(errors.New("nested too deeply"))
	}
	return d.err == nil
}

// next moves to the following member, or past the closing bracket.
func (d *Decoder) next(closing byte) bool {
	if d.peek() == ',' {
		d.offset++
		return true
	}
	d.expect(closing)
	d.depth--
	return false
}

// Object yields the names of an object's members. The caller reads each one's value.
func (d *Decoder) Object() iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := d.open('{', '}'); more && yield(d.name()); more = d.next('}') {
		}
	}
}

// Array yields once for each of an array's members, which the caller reads.
func (d *Decoder) Array() func(yield func() bool) {
	return func(yield func() bool) {
		for more := d.open('[', ']'); more && yield(); more = d.next(']') {
		}
	}
}

func (d *Decoder) name() string {
	name := d.string()
	d.expect(':')
	return name
}

func (d *Decoder) string() string {
	d.expect('"')
	text, start := d.text, d.offset
	escaped := false
	for at := start; at < len(text); {
		word := record.WordAt(text, at)
		found := word.Equal('"') | word.Equal('\\')
		if found == 0 {
			at += record.WordSize
			continue
		}
		at += record.FirstFound(found)
		if text[at] == '\\' {
			escaped = true
			at += 2
			continue
		}
		d.offset = at + 1
		if escaped {
			return d.unescape(text[start-1 : d.offset])
		}
		return text[start:at]
	}
	d.fail(fmt.Errorf("expected %q", '"'))
	return ""
}

func (d *Decoder) unescape(quoted string) (text string) {
	if err := json.Unmarshal([]byte(quoted), &text); err != nil {
		d.fail(err)
	}
	return text
}

// Raw reads any value and returns its JSON.
func (d *Decoder) Raw() string {
	first := d.peek()
	start := d.offset
	switch first {
	case '"':
		d.string()
	case '{':
		for range d.Object() {
			d.Raw()
		}
	case '[':
		for range d.Array() {
			d.Raw()
		}
	default:
		length := strings.IndexAny(d.text[start:], ",]} \t\r\n")
		if length <= 0 {
			d.fail(fmt.Errorf("expected a value, not %q", first))
			return ""
		}
		d.offset += length
	}
	return d.text[start:d.offset]
}

// Item reads an item. The result does not keep the decoder's text alive.
func (d *Decoder) Item() record.Item {
	_, item := d.ItemWithout("")
	return item
}

// ItemWithout reads an item, and returns one attribute's text separately.
func (d *Decoder) ItemWithout(name string) (string, record.Item) {
	base, extracted := len(d.fields), ""
	for more := d.open('{', '}'); more; more = d.next('}') {
		field := record.Field{Name: d.name(), Value: d.Value()}
		if field.Name == name && name != "" {
			extracted = field.Value.Text
		} else {
			d.fields = append(d.fields, field)
		}
	}
	fields := d.fields[base:]
	slices.SortFunc(fields, func(a, b record.Field) int { return strings.Compare(a.Name, b.Name) })
	d.encoded = append(d.encoded[:0], extracted...)
	for i, field := range fields {
		if i > 0 && field.Name == fields[i-1].Name {
			d.fail(fmt.Errorf("attribute %q occurs twice", field.Name))
		}
		d.encoded = record.AppendField(d.encoded, field.Name, field.Value)
	}
	d.fields = d.fields[:base]
	both := string(d.encoded)
	return both[:len(extracted)], record.Item(both[len(extracted):])
}

// Value reads a value with its tag.
func (d *Decoder) Value() record.Value {
	d.expect('{')
	value := d.content(KindOf(d.name()))
	d.expect('}')
	return value
}

func (d *Decoder) content(kind record.Kind) record.Value {
	switch kind {
	case record.String:
		return record.StringOf(d.string())
	case record.Number:
		number, err := record.ParseNumber(d.string())
		if err != nil {
			d.fail(err)
		}
		return number
	case record.Binary:
		bytes, err := base64.StdEncoding.DecodeString(d.string())
		if err != nil {
			d.fail(err)
		}
		return record.Value{Kind: kind, Text: string(bytes)}
	case record.Bool:
		text := d.Raw()
		if text != "true" && text != "false" {
			d.fail(fmt.Errorf("expected true or false, not %q", text))
		}
		return record.Value{Kind: kind, Text: text}
	case record.Null:
		d.Raw()
		return record.Value{Kind: kind}
	case record.Map:
		return record.Value{Kind: kind, Text: string(d.Item())}
	case record.List, record.StringSet, record.NumberSet, record.BinarySet:
		return d.sequence(kind)
	default:
		d.fail(fmt.Errorf("expected a kind of attribute, one of %s", tags[1:]))
		return record.Value{}
	}
}

func (d *Decoder) sequence(kind record.Kind) record.Value {
	var members []record.Value
	if kind == record.List {
		for range d.Array() {
			members = append(members, d.Value())
		}
		return record.ListOf(members)
	}
	for range d.Array() {
		members = append(members, d.content(KindOf(tags[kind][:1])))
	}
	return record.SetOf(kind, members)
}
