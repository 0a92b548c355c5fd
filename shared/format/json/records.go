package json

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
	"sluice/shared/record"
)

const (
	// plainColumn names the one column of a list of plain values.
	plainColumn = "value"
	// keyColumn has the name under which a record stands in an object. A member of that name becomes ownKeyColumn.
	keyColumn    = "key"
	ownKeyColumn = "key_2"
)

// records turns values into rows.
type records struct {
	in      *stream
	yield   func(format.Row) error
	details format.Details
	columns map[string]int
	kind    jsontext.Kind // of the first record: an object, an array, or a string for any plain value
	count   int
	// nameBytes bounds the memory that the names take.
	nameBytes int
	// enclosing are the values that the next records get from the objects around them.
	enclosing []field
	// key is the name under which they stand, if isKeyed.
	key     string
	isKeyed bool

	row    format.Row
	cells  format.RowBuffer
	text   []byte // of all the row's cells, which become one string
	spans  []span
	setFor []int // the count of the row that last set each column
	name   []byte
}

type span struct {
	column, end int
	kind        format.Kind
}

// list reads an array of records.
func (r *records) list() {
	r.in.token()
	r.restOfList()
}

func (r *records) restOfList() {
	for r.in.more() {
		r.one()
	}
	r.in.token()
}

// keyed reads an object whose members are records, or arrays of them.
func (r *records) keyed() {
	r.isKeyed = true
	r.in.token()
	for r.in.more() {
		r.key = r.in.token().String()
		if r.in.PeekKind() == '[' {
			r.list()
		} else {
			r.one()
		}
	}
	r.in.token()
	r.isKeyed = false
}

// addKey starts a record of an object or a plain value.
func (r *records) addKey(kind jsontext.Kind) {
	if r.isKeyed && (r.kind == 0 || r.kind == kind) {
		r.add(field{name: keyColumn, cell: format.Cell{Kind: format.String, Text: r.key}})
	}
}

func (r *records) add(f field) {
	column := r.columnOf([]byte(f.name), 0)
	if r.setFor[column] == r.count {
		r.fault(repeatedMember, f.name)
	}
	if f.fault != "" {
		r.fault("%s", f.fault)
	}
	r.setFor[column] = r.count
	r.text = append(r.text, f.cell.Text...)
	r.spans = append(r.spans, span{column: column, end: len(r.text), kind: f.cell.Kind})
}

// line reads an array in JSON Lines. That is a row, unless it is a batch of objects.
func (r *records) line() {
	r.begin()
	r.in.token()
	if r.in.PeekKind() == '{' && r.kind != '[' {
		r.restOfList()
	} else if r.in.PeekKind() == ']' {
		r.in.token()
	} else {
		r.array()
		r.end('[')
	}
}

// one reads a record. A null is a blank row.
func (r *records) one() {
	r.begin()
	switch r.in.PeekKind() {
	case 'n':
		r.in.token()
	case '{':
		r.addKey('{')
		r.object()
		r.end('{')
	case '[':
		r.punctuation()
		r.array()
		if r.isKeyed {
			r.fault("the record is an array, which has no column for the name %.100q", r.key)
		}
		r.end('[')
	default:
		r.addKey('"')
		column := 0
		if r.kind == 0 || r.kind == '"' {
			column = r.columnOf([]byte(plainColumn), 0)
		}
		r.cell(column)
		r.end('"')
	}
}

func (r *records) begin() {
	r.in.PeekKind()
	r.count++
	r.row.Number = r.in.line()
	r.row.Fault = ""
	r.text, r.spans = r.text[:0], r.spans[:0]
}

var kindNames = map[jsontext.Kind]string{'{': "an object", '[': "an array", '"': "a plain value"}

func (r *records) end(kind jsontext.Kind) {
	if r.in.InputOffset()-r.in.marked > format.MaxRowSize {
		r.in.stop(format.RowTooLarge("line", r.row.Number))
	}
	if r.in.err != nil {
		return
	}
	if r.kind == 0 {
		r.kind = kind
		if kind == '[' {
			r.details.Layout = format.Grid
		}
	}
	if kind == r.kind && kind != '[' {
		for _, f := range r.enclosing {
			r.add(f)
		}
	}
	width := len(r.details.Names)
	if kind != r.kind {
		r.fault("the record is %s, but the first one is %s", kindNames[kind], kindNames[r.kind])
		r.spans = r.spans[:0]
	} else if kind == '[' {
		width = len(r.spans)
	}
	r.cells.Reset()
	r.row.Cleared = r.row.Cleared[:0]
	text, start := string(r.text), 0
	for _, span := range r.spans {
		if span.kind == format.Empty && kind != '[' {
			r.row.Cleared = append(r.row.Cleared, span.column)
		}
		r.cells.Set(span.column, format.Cell{Kind: span.kind, Text: text[start:span.end]})
		start = span.end
	}
	r.cells.Fill(&r.row, width)
	r.in.stop(r.yield(r.row))
}

func (r *records) fault(reason string, args ...any) {
	if r.row.Fault == "" {
		r.row.Fault = fmt.Sprintf(reason, args...)
	}
}

func (r *records) punctuation() {
	_, err := r.in.ReadToken()
	r.in.check(err)
}

func (r *records) object() {
	r.punctuation()
	column := -1
	for r.in.more() {
		r.name = r.appendString(r.name[:0])
		if r.kind != 0 && r.kind != '{' { // a stray object adds no column
			r.value(1)
			continue
		}
		if r.isKeyed && string(r.name) == keyColumn {
			r.name = append(r.name[:0], ownKeyColumn...)
		}
		column = r.columnOf(r.name, column+1)
		if r.setFor[column] == r.count {
			r.fault(repeatedMember, r.details.Names[column])
		}
		r.setFor[column] = r.count
		r.cell(column)
	}
	r.punctuation()
}

const repeatedMember = "the member %.100q occurs twice in one object"

// array reads what follows the opening bracket.
func (r *records) array() {
	for column := 0; r.in.more(); column++ {
		if column == format.MaxColumns {
			r.in.stop(format.TooManyColumns("line", r.row.Number))
		}
		r.cell(column)
	}
	r.punctuation()
}

// columnOf tries the likely column first, as records mostly keep one order.
func (r *records) columnOf(name []byte, likely int) int {
	names := r.details.Names
	if likely < len(names) && names[likely] == string(name) {
		return likely
	}
	column, known := r.columns[string(name)]
	if known {
		return column
	}
	r.nameBytes += len(name)
	if len(names) == format.MaxColumns || r.nameBytes > format.MaxRowSize {
		r.in.stop(format.TooManyColumns("line", r.row.Number))
	}
	r.details.Names = append(names, string(name))
	r.setFor = append(r.setFor, 0)
	r.columns[r.details.Names[len(names)]] = len(names)
	return len(names)
}

func (r *records) cell(column int) {
	var kind format.Kind
	switch r.in.PeekKind() {
	case '"':
		start := len(r.text)
		r.text = r.appendString(r.text)
		if len(r.text) > start {
			kind = format.String
		}
	case '0':
		kind = format.Number
		r.text = append(r.text, r.raw()...)
	case 't', 'f':
		kind = format.Bool
		r.text = append(r.text, r.raw()...)
	case '[':
		kind = format.List
		r.text = append(r.text, r.value(1).Text...)
	case '{':
		kind = format.Map
		r.text = append(r.text, r.value(1).Text...)
	default:
		r.raw()
	}
	r.spans = append(r.spans, span{column: column, end: len(r.text), kind: kind})
}

func (r *records) raw() []byte {
	value, err := r.in.ReadValue()
	r.in.check(err)
	return value
}

func (r *records) appendString(out []byte) []byte {
	quoted := r.raw()
	if r.in.err != nil {
		return out
	}
	if bytes.IndexByte(quoted, '\\') < 0 {
		return append(out, quoted[1:len(quoted)-1]...)
	}
	out, err := jsontext.AppendUnquote(out, quoted)
	if err != nil {
		r.fault(`a \u escape is half of a surrogate pair, which is not a valid character`)
	}
	return out
}

// value reads a nested value, which is at the given depth if it is a list or a map.
func (r *records) value(depth int) record.Value {
	kind := r.in.PeekKind()
	if depth > record.MaxDepth && (kind == '[' || kind == '{') {
		r.in.stop(recordpath.TooDeep(r.row.Number))
		return record.Value{}
	}
	switch kind {
	case '"':
		return record.StringOf(string(r.appendString(nil)))
	case '0':
		text := string(r.raw())
		number, err := record.ParseNumber(text)
		if err != nil {
			r.fault("the nested number %.50q is past a limit: %v", text, err)
		}
		return number
	case 't', 'f':
		r.raw()
		return record.BoolOf(kind == 't')
	case '[':
		var members []record.Value
		r.punctuation()
		for r.in.more() {
			members = append(members, r.value(depth+1))
		}
		r.punctuation()
		return record.ListOf(members)
	case '{':
		return r.mapValue(depth)
	default:
		r.raw()
		return record.Value{Kind: record.Null}
	}
}

func (r *records) mapValue(depth int) record.Value {
	var fields []record.Field
	r.punctuation()
	for r.in.more() {
		name := string(r.appendString(nil))
		if name == "" {
			r.fault("a nested member has an empty name, which DynamoDB does not take")
		}
		fields = append(fields, record.Field{Name: name, Value: r.value(depth + 1)})
	}
	r.punctuation()
	slices.SortFunc(fields, func(a, b record.Field) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(fields); i++ {
		if fields[i].Name == fields[i-1].Name {
			r.fault(repeatedMember, fields[i].Name)
			fields[i-1].Value = record.Value{}
		}
	}
	return record.MapOf(fields)
}

// ParseNested reads text that is one array or object, which DynamoDB could hold.
func ParseNested(text string) (value record.Value, ok bool) {
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return record.Value{}, false
	}
	r := records{in: newStream(strings.NewReader(text))}
	value = r.value(1)
	return value, !r.in.more() && r.in.err == nil && r.row.Fault == ""
}
