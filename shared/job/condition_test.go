package job

import (
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"sluice/shared/job/condition"
	"sluice/shared/record"
)

func conditionOf(t *testing.T, text string) Condition {
	t.Helper()
	var where Condition
	if err := json.Unmarshal([]byte(text), &where); err != nil {
		t.Fatal(err)
	}
	return where
}

func TestAConditionSurvivesJSON(t *testing.T) {
	const where = `{"amount":{"min":0.10000000000000000001,"max":100},"blocked":null,"code":"0100",` +
		`"country":["DE",null,"A&B"],"status":{"not":"null"}}`
	text := `{"credentials":{"type":"local"},"import_rules":[{"dataset_name":"d","import_methods":{"replace_method":{"where":` + where + `}}}]}`
	parsed, err := Parse("feed", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, string(parsed.JSON()), text)
	wantEqual(t, conditionOf(t, where), parsed.Rules[0].Methods.Replace.Where)
}

func TestAConditionFromTheCommandLine(t *testing.T) {
	for sets, want := range map[string]string{
		"where.type=Line where.country=DE,AT":        `{"type": "Line", "country": ["DE", "AT"]}`,
		`where.a= where.b=null where.c="null"`:       `{"a": null, "b": null, "c": "null"}`,
		"where.Inv.no.not=X,Y where.b.not=":          `{"Inv.no": {"not": ["X", "Y"]}, "b": {"not": null}}`,
		"where.a.min=0 where.a.max=9":                `{"a": {"min": 0, "max": 9}}`,
		"where.a.not.min=0":                          `{"a": {"not": {"min": 0}}}`,
		`where={"a":[1,null]} where.b={"not":"X"}`:   `{"a": [1, null], "b": {"not": "X"}}`,
		`where.min=1 where.name="A,B" where.max=[2]`: `{"min": 1, "name": "A,B", "max": 2}`,
	} {
		rule, err := ParseSet(Replace, strings.Fields(sets))
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, rule.Methods.Replace.Where, conditionOf(t, want))
	}
}

func TestProblemsOfConditionsAndPositions(t *testing.T) {
	for sets, want := range map[string]string{
		"where=type":                                    "is not a condition",
		`where.a={"over":1}`:                            `"over" is not known here`,
		"where.a=[]":                                    "the list is empty",
		"where.a.min=1,000":                             "could be misread",
		"where.a.max=01/02/2024":                        "could be misread",
		"where.a.min=10 where.a.max=9":                  "min 10 is above max 9",
		"where.a.min=1 where.a.max=2024-01-01":          "make them alike",
		"where.a.not=1 where.a.min=0":                   "keep one",
		"where.a=1 where.A=2":                           "twice",
		"columns.a.position=0-4":                        "is not a position",
		"columns.a.position=5-4":                        "is not a position",
		"columns.a.position=1-4":                        "only for fixed width",
		"columns.a.position=1-4 columns.b.position=4-6": "starts at 4, but a ends at 4",
	} {
		_, err := ParseSet(Replace, strings.Fields(sets))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sets, err, want)
		}
	}
}

func TestPositionsRunFromLeftToRight(t *testing.T) {
	shape := Shape{Columns: map[string]Column{"a": {Position: "11 - 20"}, "b": {Position: "3"}, "c": {}}}
	wantEqual(t, shape.Positions(), []Position{{Name: "b", First: 3, Last: 3}, {Name: "a", First: 11, Last: 20}})
}

func TestPredicates(t *testing.T) {
	text := record.StringOf
	number := func(digits string) record.Value { return record.Value{Kind: record.Number, Text: digits} }
	for _, c := range []struct {
		criterion string
		value     record.Value
		want      condition.Outcome
	}{
		{criterion: `"X"`, value: text(" x "), want: condition.Met},
		{criterion: `100.0`, value: number("100"), want: condition.Met},
		{criterion: `7`, value: text("007"), want: condition.NotMet},
		{criterion: `true`, value: record.BoolOf(true), want: condition.Met},
		{criterion: `null`, value: record.Value{Kind: record.Null}, want: condition.Met},
		{criterion: `null`, value: number("0"), want: condition.NotMet},
		{criterion: `{"not": "X"}`, want: condition.Met},
		{criterion: `{"not": ["X", null]}`, want: condition.NotMet},
		{criterion: `{"max": 5}`, want: condition.NotMet},
		{criterion: `{"max": 0.1}`, value: number("0.10000000000000000001"), want: condition.NotMet},
		{criterion: `{"min": 400}`, value: text("000500"), want: condition.Met},
		{criterion: `{"not": {"min": 0}}`, value: text("n/a"), want: condition.Incomparable},
		{criterion: `{"min": "a", "max": "f"}`, value: text("DE"), want: condition.Met},
		{criterion: `{"max": "2024-03-31"}`, value: text("2024-03-31T23:00:00"), want: condition.Met},
		{criterion: `{"max": "31.03.2024"}`, value: text("2024-04-01"), want: condition.NotMet},
		{criterion: `{"min": "2024-03-01"}`, value: text("04/05/2024"), want: condition.Incomparable},
		{criterion: `{"min": "2024-03-01T10:00:00Z"}`, value: text("2024-03-01T11:00:00+02:00"), want: condition.NotMet},
		{criterion: `{"min": "9:30"}`, value: text("10:00:00"), want: condition.Met},
	} {
		filter := conditionOf(t, `{"A b": `+c.criterion+`}`).Filter()
		got := filter[0].Test(c.value)
		if got != c.want {
			t.Errorf("%s of %q: got %d, want %d", c.criterion, c.value.Text, got, c.want)
		}
		item := record.NewItem([]record.Field{{Name: "a B", Value: c.value}})
		wantEqual(t, filter.Matches(item), c.want == condition.Met)
	}
}

func TestNumbersCompareAsFractionsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (string, *big.Rat) {
		number, _ := record.ParseNumber(strconv.Itoa(random.IntN(400)-200) + "e" + strconv.Itoa(random.IntN(6)-4))
		fraction, _ := new(big.Rat).SetString(number.Text)
		return number.Text, fraction
	}
	for range 5000 {
		a, aFraction := draw()
		b, bFraction := draw()
		got := max(-1, min(1, record.CompareNumbers(a, b)))
		if got != aFraction.Cmp(bFraction) {
			t.Fatalf("%s against %s: got %d", a, b, got)
		}
	}
}

func TestColumnsKeepTheirJSON(t *testing.T) {
	asJob := func(method string) string {
		return `{"credentials":{"type":"local"},"import_rules":[{"dataset_name":"d","import_methods":{"replace_method":` + method + `}}]}`
	}
	const newSettings = `{"id_keys":["a","b"],"columns":{"a":{"from":["x","../y"],"required":false},` +
		`"b":{"value":"{a}","normalize":"id","pattern":"A.","values":["01",2],"min":0,"max":9.5,"check":"iban"}}}`
	for given, want := range map[string]string{
		newSettings: newSettings,
		`{"columns":{"a":{"from":"x, y","required":true},"b":{"from":"","required":false}}}`: `{"columns":{"a":{"from":"x, y","required":true},"b":{}}}`,
	} {
		parsed, err := Parse("feed", []byte(asJob(given)))
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, string(parsed.JSON()), asJob(want))
		var decoded Job
		if err := json.Unmarshal(parsed.JSON(), &decoded); err != nil {
			t.Fatal(err)
		}
		wantEqual(t, decoded.Rules[0].Methods.Replace.Shape, parsed.Rules[0].Methods.Replace.Shape)
	}
}

func TestProblemsOfColumns(t *testing.T) {
	for sets, want := range map[string]string{
		"columns.a.value={b":                           "a brace is not paired",
		"columns.a.value=x columns.a.from=b":           "keep one",
		"columns.a.value={b} columns.b.value={A}":      "remove the cycle",
		"columns._id.value=x":                          "reserved for each record's key",
		"columns.a.normalize=id columns.a.type=number": "only for text",
		"columns.a.normalize=upper":                    "use one of text, id, vat",
		"columns.a.pattern=a)(b":                       "columns.a.pattern",
		"columns.a.min=2 columns.a.max=1":              "min 2 is above max 1",
		"columns.a.check=luhn":                         "use one of iban",
	} {
		_, err := ParseSet(Replace, strings.Fields(sets))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sets, err, want)
		}
	}
}
