package dynamosim

import (
	"fmt"
	"regexp"
	"strings"

	"sluice/shared/record"
)

// Clause is a member of the older parameters Expected and AttributeUpdates.
type Clause struct {
	ComparisonOperator, Action string
	AttributeValueList         []Value
	Value                      Value
}

// Names and values must be placeholders, which also keeps reserved words out.
var (
	equalityForm  = regexp.MustCompile(`^\s*(#\w+)\s*=\s*(:\w+)\s*$`)
	existenceForm = regexp.MustCompile(`^\s*attribute_(not_)?exists\s*\((#\w+)\)\s*$`)
	updateForm    = regexp.MustCompile(`^(?:SET (.*?))? ?(?:REMOVE (#\w+(?:, ?#\w+)*))?$`)
)

func unknownExpression(expression string) error {
	return fmt.Errorf("dynamosim does not know the expression %q", expression)
}

func (r *Request) equality(expression string) (record.Field, error) {
	parts := equalityForm.FindStringSubmatch(expression)
	if parts == nil {
		return record.Field{}, unknownExpression(expression)
	}
	return record.Field{Name: r.ExpressionAttributeNames[parts[1]], Value: r.ExpressionAttributeValues.Get(parts[2])}, nil
}

// allows evaluates the request's condition: alternatives of terms that must all hold, without brackets.
func (r *Request) allows(item record.Item) (allowed bool, err error) {
	if r.ConditionExpression == "" {
		return r.isExpected(item)
	}
	for alternative := range strings.SplitSeq(r.ConditionExpression, " OR ") {
		holds := true
		for term := range strings.SplitSeq(alternative, " AND ") {
			parts := existenceForm.FindStringSubmatch(term)
			if parts != nil {
				holds = holds && (item.Get(r.ExpressionAttributeNames[parts[2]]).Kind == record.Absent) == (parts[1] != "")
				continue
			}
			want, err := r.equality(term)
			if err != nil {
				return false, err
			}
			holds = holds && item.Get(want.Name) == want.Value
		}
		allowed = allowed || holds
	}
	return allowed, nil
}

func (r *Request) isExpected(item record.Item) (bool, error) {
	holds := true
	for name, clause := range r.Expected {
		values := clause.AttributeValueList
		switch {
		case clause.ComparisonOperator == "NULL" && len(values) == 0:
			holds = holds && item.Get(name).Kind == record.Absent
		case clause.ComparisonOperator == "EQ" && len(values) == 1:
			holds = holds && item.Get(name) == record.Value(values[0])
		default:
			return false, unknownExpression(clause.ComparisonOperator)
		}
	}
	return holds, nil
}

// updates returns the attributes that the request sets, and as absent those that it removes.
func (r *Request) updates() (updates []record.Field, err error) {
	for name, clause := range r.AttributeUpdates {
		removal := clause.Value.Kind == record.Absent
		if removal && clause.Action != "DELETE" || !removal && clause.Action != "PUT" {
			return nil, unknownExpression(clause.Action)
		}
		updates = append(updates, record.Field{Name: name, Value: record.Value(clause.Value)})
	}
	parts := updateForm.FindStringSubmatch(r.UpdateExpression)
	if parts == nil {
		return nil, unknownExpression(r.UpdateExpression)
	}
	comma := func(c rune) bool { return c == ',' }
	for _, assignment := range strings.FieldsFunc(parts[1], comma) {
		field, err := r.equality(assignment)
		if err != nil {
			return nil, err
		}
		updates = append(updates, field)
	}
	for _, name := range strings.FieldsFunc(parts[2], comma) {
		updates = append(updates, record.Field{Name: r.ExpressionAttributeNames[strings.TrimSpace(name)]})
	}
	return updates, nil
}
