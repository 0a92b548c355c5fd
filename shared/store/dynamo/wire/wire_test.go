package wire_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/shared/record"
	"sluice/shared/store/dynamo/wire"
)

// generator makes the same random values in our form and in the SDK's.
type generator struct{ *rand.Rand }

func (g generator) text() (text string) {
	pieces := []string{"a", " ", `"`, `\`, `\u0041`, "/", "<", "\n", "\x00", "\x7f", "\u0085", "\u2028", "é", "😀", "},"}
	for range g.IntN(5) {
		text += pieces[g.IntN(len(pieces))]
	}
	return text
}

func (g generator) item(depth int) (record.Item, map[string]types.AttributeValue) {
	var fields []record.Field
	theirs := map[string]types.AttributeValue{}
	for i := range g.IntN(5) {
		field := record.Field{Name: fmt.Sprint(g.text(), i)}
		field.Value, theirs[field.Name] = g.value(depth)
		fields = append(fields, field)
	}
	return record.NewItem(fields), theirs
}

func (g generator) value(depth int) (record.Value, types.AttributeValue) {
	text := g.text()
	number, _ := record.ParseNumber(fmt.Sprint(g.Int64()-1<<62, "e", g.IntN(60)-40))
	bytes := record.Value{Kind: record.Binary, Text: text + "\xff"}
	switch g.IntN(8 + 2*min(depth, 1)) {
	case 0:
		return record.StringOf(text), &types.AttributeValueMemberS{Value: text}
	case 1:
		return number, &types.AttributeValueMemberN{Value: number.Text}
	case 2:
		return record.BoolOf(text == ""), &types.AttributeValueMemberBOOL{Value: text == ""}
	case 3:
		return record.Value{Kind: record.Null}, &types.AttributeValueMemberNULL{Value: true}
	case 4:
		return bytes, &types.AttributeValueMemberB{Value: []byte(bytes.Text)}
	case 5:
		return record.SetOf(record.StringSet, []record.Value{record.StringOf(text + "z"), record.StringOf(text)}),
			&types.AttributeValueMemberSS{Value: []string{text, text + "z"}}
	case 6:
		return record.SetOf(record.NumberSet, []record.Value{number}), &types.AttributeValueMemberNS{Value: []string{number.Text}}
	case 7:
		return record.SetOf(record.BinarySet, []record.Value{bytes}), &types.AttributeValueMemberBS{Value: [][]byte{[]byte(bytes.Text)}}
	case 8:
		ours, theirs := g.item(depth - 1)
		return record.Value{Kind: record.Map, Text: string(ours)}, &types.AttributeValueMemberM{Value: theirs}
	default:
		ours := make([]record.Value, g.IntN(3))
		theirs := make([]types.AttributeValue, len(ours))
		for i := range ours {
			ours[i], theirs[i] = g.value(depth - 1)
		}
		return record.ListOf(ours), &types.AttributeValueMemberL{Value: theirs}
	}
}

func TestTheSDKAndWeReadEachOther(t *testing.T) {
	received := make(chan record.Item, 1)
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Item json.RawMessage }
		body, _ := io.ReadAll(r.Body)
		if err := json.Unmarshal(body, &request); err != nil {
			t.Errorf("%s: %v", body, err)
		}
		d := wire.NewDecoder(string(request.Item))
		item := d.Item()
		if d.Err() != nil {
			t.Errorf("%s: %v", body, d.Err())
		}
		received <- item
		fmt.Fprintf(w, `{"Attributes":%s}`, wire.AppendItem(nil, item))
	}))
	defer echo.Close()
	client := dynamodb.New(dynamodb.Options{
		Region: "us-east-1", BaseEndpoint: &echo.URL, Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	})
	g := generator{rand.New(rand.NewPCG(1, 1))}
	for range 400 {
		ours, theirs := g.item(3)
		out, err := client.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: new("table"), Item: theirs})
		if err != nil {
			t.Fatal(err)
		}
		got := <-received
		if got != ours {
			t.Fatalf("we read %q, want %q", got, ours)
		}
		if !reflect.DeepEqual(out.Attributes, theirs) {
			t.Fatalf("the SDK misreads %s", wire.AppendItem(nil, ours))
		}
	}
}

func TestDecoderMakesItemsCanonical(t *testing.T) {
	d := wire.NewDecoder(` { "s" : {"NS": ["2.0", "1E1"]}, "_id": {"S": "\ud83d\ude00"},` + "\n" + `"m": {"M": {"_id": {"BOOL": true }}} }`)
	key, item := d.ItemWithout("_id")
	want := `{"m":{"M":{"_id":{"BOOL":true}}},"s":{"NS":["10","2"]}}`
	got := string(wire.AppendItem(nil, item))
	if d.Err() != nil || key != "😀" || got != want {
		t.Errorf("got %q and %s, %v", key, got, d.Err())
	}
}

const everyKind = `{"s":{"S":"a\"é"},"n":{"N":"-1.5"},"b":{"B":"AP8="},"l":{"L":[{"NULL":true},{"M":{"x":{"BOOL":false}}}]},"t":{"SS":["a","b"]}}`

func TestDecoderRefusesWhatIsBroken(t *testing.T) {
	broken := []string{
		`{"a":{"N":"NaN"}}`, `{"a":{"N":1}}`, `{"a":{"X":"1"}}`, `{"a":{}}`, `{"a":{"S":"x","N":"1"}}`, `{"a":{"B":"*"}}`,
		`{"a":{"BOOL":1}}`, `{"a":{"S":"\x"}}`, `{"a":{"S":""},"a":{"S":""}}`, `{"a":{"S":""},}`, `[]`,
		strings.Repeat(`{"a":{"M":`, 1000) + "{}" + strings.Repeat("}}", 1000),
	}
	for length := range len(everyKind) {
		broken = append(broken, everyKind[:length])
	}
	for _, text := range broken {
		d := wire.NewDecoder(text)
		item := d.Item()
		if d.Err() == nil {
			t.Errorf("%.80s was read as %q", text, item)
		}
	}
}

func FuzzDecoder(f *testing.F) {
	f.Add(everyKind)
	f.Add(`{"a":{"NS":["1e3","01"]},"b":{"BS":["AA=="]},"c":{"L":null}}`)
	f.Fuzz(func(t *testing.T, text string) {
		raw := wire.NewDecoder(text)
		got := raw.Raw()
		if json.Valid([]byte(text)) && strings.HasPrefix(text, "{") && len(text) < 100 && got != strings.TrimSpace(text) {
			t.Fatalf("Raw gave %q, %v", got, raw.Err())
		}
		d := wire.NewDecoder(text)
		item := d.Item()
		if d.Err() != nil || !utf8.ValidString(text) {
			return
		}
		encoded := wire.AppendItem(nil, item)
		again := wire.NewDecoder(string(encoded))
		reread := again.Item()
		if reread != item || again.Err() != nil || !json.Valid(encoded) {
			t.Fatalf("%q became %s, and then %q, %v", item, encoded, reread, again.Err())
		}
	})
}
