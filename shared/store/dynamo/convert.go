package dynamo

import (
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/shared/record"
)

// sdkItem is an item in the SDK's types.
type sdkItem = map[string]types.AttributeValue

func stringField(name, value string) record.Field {
	return record.Field{Name: name, Value: record.StringOf(value)}
}

func toSDKItem(fields ...record.Field) sdkItem {
	item := make(sdkItem, len(fields))
	for _, field := range fields {
		item[field.Name] = toSDKValue(field.Value)
	}
	return item
}

// toSDKValue takes any value but an absent one.
func toSDKValue(value record.Value) types.AttributeValue {
	switch value.Kind {
	case record.String:
		return &types.AttributeValueMemberS{Value: value.Text}
	case record.Number:
		return &types.AttributeValueMemberN{Value: value.Text}
	case record.Binary:
		return &types.AttributeValueMemberB{Value: []byte(value.Text)}
	case record.Bool:
		return &types.AttributeValueMemberBOOL{Value: value == record.BoolOf(true)}
	case record.Map:
		return &types.AttributeValueMemberM{Value: toSDKItem(record.Item(value.Text).Fields()...)}
	case record.List:
		return &types.AttributeValueMemberL{Value: mapMembers(value, toSDKValue)}
	case record.StringSet:
		return &types.AttributeValueMemberSS{Value: mapMembers(value, textOf[string])}
	case record.NumberSet:
		return &types.AttributeValueMemberNS{Value: mapMembers(value, textOf[string])}
	case record.BinarySet:
		return &types.AttributeValueMemberBS{Value: mapMembers(value, textOf[[]byte])}
	default:
		return &types.AttributeValueMemberNULL{Value: true}
	}
}

func textOf[T string | []byte](value record.Value) T { return T(value.Text) }

func mapMembers[T any](sequence record.Value, convert func(record.Value) T) []T {
	converted := []T{}
	for _, member := range sequence.Members() {
		converted = append(converted, convert(member))
	}
	return converted
}

// consumedUnits is zero from an emulator that does not count.
func consumedUnits(consumed *types.ConsumedCapacity) float64 {
	return valueOf(valueOf(consumed).CapacityUnits)
}
