// Package wire converts between record.Item and DynamoDB's JSON directly, at a fraction of the SDK's cost.
package wire

import "sluice/shared/record"

// tags name the kinds in DynamoDB's JSON.
var tags = [...]string{
	record.String: "S", record.Number: "N", record.Bool: "BOOL", record.List: "L", record.Map: "M", record.Null: "NULL",
	record.Binary: "B", record.StringSet: "SS", record.NumberSet: "NS", record.BinarySet: "BS",
}

// Tag returns DynamoDB's name for a kind.
func Tag(kind record.Kind) string { return tags[kind] }

// KindOf undoes Tag. An unknown tag gives record.Absent.
func KindOf(tag string) record.Kind {
	for kind, known := range &tags {
		if known == tag {
			return record.Kind(kind)
		}
	}
	return record.Absent
}

// AppendItem appends the attributes of item, and any more, as one JSON object.
func AppendItem(out []byte, item record.Item, more ...record.Field) []byte {
	out = append(out, '{')
	for _, field := range more {
		out = appendField(out, field.Name, field.Value)
	}
	for name, value := range item.All() {
		out = appendField(out, name, value)
	}
	return Close(out, '}')
}

// Close ends an object or array whose members were each appended with a comma behind them.
func Close(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}

func appendField(out []byte, name string, value record.Value) []byte {
	return append(appendValue(append(record.AppendQuoted(out, name), ':'), value), ',')
}

func appendValue(out []byte, value record.Value) []byte {
	out = append(append(append(out, '{', '"'), tags[value.Kind]...), '"', ':')
	return append(appendContent(out, value), '}')
}

func appendContent(out []byte, value record.Value) []byte {
	switch value.Kind {
	case record.String, record.Number:
		return record.AppendQuoted(out, value.Text)
	case record.Bool, record.Binary:
		return value.AppendJSON(out)
	case record.Null:
		return append(out, "true"...)
	case record.Map:
		return AppendItem(out, record.Item(value.Text))
	default:
		return appendMembers(out, value)
	}
}

func appendMembers(out []byte, sequence record.Value) []byte {
	appendMember := appendContent
	if sequence.Kind == record.List {
		appendMember = appendValue
	}
	out = append(out, '[')
	for _, member := range sequence.Members() {
		out = append(appendMember(out, member), ',')
	}
	return Close(out, ']')
}
