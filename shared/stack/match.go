package stack

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/aws/aws-lambda-go/events"

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/match"
	"sluice/shared/scratch"
)

// maxAnswerBytes leaves room for the escapes of a function URL's body within the 6 MB that Lambda returns.
const maxAnswerBytes = 3_000_000

// newMatcher returns a matcher whose files last as long as the process.
func newMatcher(datasets dataset.Reader) (*match.Matcher, error) {
	folder, err := scratch.New("")
	if err != nil {
		return nil, err
	}
	return &match.Matcher{Datasets: datasets, Dir: folder.Path}, nil
}

// Match answers a match.Request, which is the event itself or the body of a POST to the function's URL.
func (f *Functions) Match(ctx context.Context, event json.RawMessage) (json.RawMessage, error) {
	var call events.LambdaFunctionURLRequest
	isByURL := json.Unmarshal(event, &call) == nil && call.RequestContext.HTTP.Method != ""
	if !isByURL {
		return f.match(ctx, event)
	}
	response := events.LambdaFunctionURLResponse{StatusCode: http.StatusOK, Headers: map[string]string{"Content-Type": "application/json"}}
	body, err := f.matchByURL(ctx, call)
	if err != nil {
		response.StatusCode = statusOf(err)
		body, _ = json.Marshal(map[string]string{"error": err.Error()}) // text can always be encoded
	}
	if response.StatusCode >= http.StatusInternalServerError {
		f.runner.Log.Error("could not match", "error", err)
	}
	response.Body = string(body)
	return json.Marshal(response)
}

func (f *Functions) matchByURL(ctx context.Context, call events.LambdaFunctionURLRequest) ([]byte, error) {
	if call.RequestContext.HTTP.Method != http.MethodPost {
		return nil, fault.Settingsf("send the request as the body of a POST")
	}
	if !call.IsBase64Encoded {
		return f.match(ctx, []byte(call.Body))
	}
	body, err := base64.StdEncoding.DecodeString(call.Body)
	if err != nil {
		return nil, fault.Settingsf("the body is not Base64: %w", err)
	}
	return f.match(ctx, body)
}

func statusOf(err error) int {
	unknown, isUnknown := errors.AsType[*dataset.UnknownError](err)
	switch {
	case isUnknown && unknown.Kind == "dataset":
		return http.StatusNotFound
	case fault.IsSettings(err):
		return http.StatusBadRequest
	case errors.Is(err, match.ErrNoIndex):
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

func (f *Functions) match(ctx context.Context, encoded []byte) ([]byte, error) {
	const usage = `the request must be like {"dataset": "suppliers", "queries": [{"name": "Acme"}], "limit": 10}`
	var request match.Request
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return nil, fault.Settingsf("%s: %w", usage, err)
	}
	if request.Queries == nil || decoder.More() {
		return nil, fault.Settingsf(usage)
	}
	matcher, err := f.matcher()
	if err != nil {
		return nil, err
	}
	response, err := matcher.Match(ctx, request)
	if err != nil {
		return nil, err
	}
	answer, err := json.Marshal(response)
	if len(answer) > maxAnswerBytes {
		return nil, fault.Settingsf("the answers take %d bytes, over the limit of %d; split the call, or lower the limit", len(answer), maxAnswerBytes)
	}
	return answer, err
}
