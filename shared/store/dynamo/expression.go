package dynamo

import (
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"sluice/shared/record"
)

// placeholders are the names and values of one request's expressions. They are short, since an expression takes only 4 KB.
// The SDK's expression builder does not fit: it reads a column named "size[1]" as an element of a list.
type placeholders struct {
	// names and values are nil while they are empty, as DynamoDB demands.
	names  map[string]string
	values sdkItem
	byName map[string]string
}

func (p *placeholders) addName(name string) string {
	if p.names == nil {
		p.names = map[string]string{}
		p.byName = map[string]string{}
	}
	if p.byName[name] == "" {
		placeholder := "#" + base36(len(p.names))
		p.names[placeholder] = name
		p.byName[name] = placeholder
	}
	return p.byName[name]
}

func (p *placeholders) addValue(value record.Value) string {
	if p.values == nil {
		p.values = sdkItem{}
	}
	placeholder := ":" + base36(len(p.values))
	p.values[placeholder] = toSDKValue(value)
	return placeholder
}

func base36(n int) string { return strconv.FormatInt(int64(n), 36) }

// addEquals returns the condition that an attribute has that value, which may be absent.
func (p *placeholders) addEquals(name string, value record.Value) string {
	if value.Kind == record.Absent {
		return "attribute_not_exists(" + p.addName(name) + ")"
	}
	return p.addName(name) + " = " + p.addValue(value)
}

// queryInput returns the Query for one value of a partition key.
func (c tableClient) queryInput(where record.Field) *dynamodb.QueryInput {
	var p placeholders
	condition := p.addEquals(where.Name, where.Value)
	return &dynamodb.QueryInput{
		TableName:                 &c.name,
		KeyConditionExpression:    &condition,
		ExpressionAttributeNames:  p.names,
		ExpressionAttributeValues: p.values,
	}
}
