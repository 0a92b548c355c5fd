package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"sluice/internal/awstest"
	"sluice/shared/match"
)

const matchSteps = `, "match": [{"exact": {"vat_id": "vat"}}, {"fuzzy": ["name"], "within": ["country"]}]`

// deployWithSuppliers has the two suppliers of events/match.json.
func deployWithSuppliers(t *testing.T) *deployed {
	d := deploy(t)
	d.putJob("suppliers", d.inboxJob(suppliers("")+matchSteps), nil)
	d.uploaded(d.put("full.csv", "id,name,country,vat_id\nA,Müritz Werkzeuge GmbH,DE,DE811111111\nB,Vltava Packaging s.r.o.,CZ,\n"))
	return d
}

// found gives the run, and then each answer as its result, its step and its records' ids.
func found(answer []byte) []string {
	response := decode[match.Response](answer)
	lines := []string{response.Run}
	for _, answer := range response.Answers {
		line := fmt.Sprint(answer.Result, " ", answer.Step)
		for _, matched := range answer.Matches {
			line += " " + decode[struct{ ID string }](matched.Record).ID
		}
		lines = append(lines, line)
	}
	return lines
}

func TestTheMatchFunctionSeesEachRun(t *testing.T) {
	t.Parallel()
	d := deployWithSuppliers(t)
	equal(t, "the answers", found(must(d.invoke("match", sample("match")))), []string{"suppliers-1", "one 1 A", "one 2 B"})
	d.uploaded(d.put("delta-1.csv", "id,name,country,vat_id\nC,Müritz Service GmbH,DE,811111111\n"))
	equal(t, "the answers with a twin", found(must(d.invoke("match", sample("match")))), []string{"suppliers-2", "many 1 A C", "one 2 B"})

	reads := slices.DeleteFunc(d.aws.Calls(), func(call awstest.Call) bool {
		return call.AccessKey != "match" || call.Operation != "BatchGetItem"
	})
	equal(t, "the reads of the table, for two calls of two queries", len(reads), 2)
}

func TestTheMatchFunctionAnswersAtItsURL(t *testing.T) {
	t.Parallel()
	d := deployWithSuppliers(t)
	send := func(method, body string) events.LambdaFunctionURLResponse {
		call := events.LambdaFunctionURLRequest{Body: base64.StdEncoding.EncodeToString([]byte(body)), IsBase64Encoded: true}
		call.RequestContext.HTTP.Method = method
		return decode[events.LambdaFunctionURLResponse](must(d.invoke("match", string(must(json.Marshal(call))))))
	}
	response := send(http.MethodPost, sample("match"))
	equal(t, "the status", response.StatusCode, http.StatusOK)
	equal(t, "the answers", found([]byte(response.Body)), []string{"suppliers-1", "one 1 A", "one 2 B"})
	equal(t, "the status of a GET", send(http.MethodGet, "").StatusCode, http.StatusBadRequest)

	d.putIn(d.work, "indexes/suppliers/base-1", "damaged")
	d.idle.Clear() // a warm function has its own copy
	tooMany := `{"dataset": "suppliers", "queries": [` + strings.Repeat("{},", match.MaxQueries) + "{}]}"
	for body, want := range map[string]string{
		sample("match", "suppliers", "supplier"): `404 {"error":"there is no dataset \"supplier\"`,
		sample("match", "limit", "limits"):       `400 {"error":"the request must be like`,
		`{"dataset": "suppliers"}`:               `400 {"error":"the request must be like`,
		tooMany:                                  `400 {"error":"the call has 1001 queries`,
		sample("match"):                          `503 {"error":"the dataset \"suppliers\" has no index`,
	} {
		response := send(http.MethodPost, body)
		wantContains(t, fmt.Sprint(response.StatusCode, " ", response.Body), want)
	}
}

func TestTheMatchFunctionNamesAnUnknownColumn(t *testing.T) {
	t.Parallel()
	_, err := deployWithSuppliers(t).invoke("match", sample("match", "vat_id", "vatid"))
	wantContains(t, err, `there is no column "vatid"; did you mean "vat_id"?`)
}

func TestTheMatchFunctionCanOnlyRead(t *testing.T) {
	tp := defaultTemplate(t)
	role := tp.role("match")
	for _, statement := range role.Statement {
		for _, action := range statement.Action {
			_, verb, _ := strings.Cut(action, ":")
			reads := slices.Contains([]string{"GetItem", "Query", "BatchGetItem", "DescribeTable", "ListBucket", "GetObject"}, verb)
			if !reads && !strings.HasPrefix(action, "logs:") {
				t.Errorf("the role allows %s", action)
			}
		}
	}
	for prefix, want := range map[string]bool{"indexes": true, "files": false, "content": false} {
		need := awstest.Need{Action: "s3:GetObject", Resource: "arn:aws:s3:::s-workbucket/" + prefix + "/a"}
		equal(t, "may read "+prefix, role.allows(need), want)
	}
	equal(t, "the URL", fmt.Sprint(tp.property("MatchFunction", "FunctionUrlConfig")), "map[AuthType:AWS_IAM]")
}

func TestTheCallersPolicyAllowsOnlyTheMatchFunction(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	caller := d.shippedPolicy("match-caller-policy.json")
	for _, function := range functions {
		resource := arn("lambda", fmt.Sprint("function:", d.template.property(resourceOf(function), "FunctionName")))
		for _, action := range []string{"lambda:InvokeFunction", "lambda:InvokeFunctionUrl"} {
			equal(t, action+" on "+function, caller.allows(awstest.Need{Action: action, Resource: resource}), function == "match")
		}
	}
}
