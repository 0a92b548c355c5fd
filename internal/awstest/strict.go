package awstest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"sluice/internal/dynamosim"
	"sluice/shared/store"
)

// strict refuses the DynamoDB requests that DynamoDB refuses and an emulator may not.
type strict struct {
	emulator http.Handler
	mu       sync.Mutex
	tables   map[string]store.TableInfo
}

func newStrict(emulator http.Handler) http.Handler {
	return &strict{emulator: emulator, tables: map[string]store.TableInfo{}}
}

func (s *strict) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	operation, ok := dynamosim.Operation(r)
	if !ok {
		s.emulator.ServeHTTP(w, r)
		return
	}
	request, err := dynamosim.ParseRequest(operation, string(bodyOf(r)))
	for _, name := range request.Tables() {
		table, exists := s.describe(r, name)
		if exists && err == nil {
			err = request.Check(table)
		}
	}
	if err != nil {
		dynamosim.Invalid(err).Send(w, http.StatusBadRequest)
		return
	}
	answer := recordResponse(s.emulator, r)
	if operation == "UpdateTable" || operation == "DeleteTable" {
		s.mu.Lock()
		delete(s.tables, request.TableName)
		s.mu.Unlock()
	}
	dynamosim.Answer(w, answer.Code, withoutUnits(answer.Body.Bytes()))
}

// withoutUnits drops an emulator's figure for consumed capacity, which is made up.
func withoutUnits(answer []byte) []byte {
	if !bytes.Contains(answer, []byte(`"ConsumedCapacity"`)) {
		return answer
	}
	return withMember(answer, "ConsumedCapacity", json.RawMessage("null"))
}

func (s *strict) describe(like *http.Request, name string) (store.TableInfo, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, known := s.tables[name]
	if !known {
		r := like.Clone(like.Context())
		r.Header.Set("X-Amz-Target", strings.Split(r.Header.Get("X-Amz-Target"), ".")[0]+".DescribeTable")
		body, _ := json.Marshal(map[string]string{"TableName": name})
		setBody(r, body)
		var described struct{ Table *dynamosim.Definition }
		if json.Unmarshal(recordResponse(s.emulator, r).Body.Bytes(), &described) != nil || described.Table == nil {
			return store.TableInfo{}, false
		}
		s.tables[name] = described.Table.Info()
	}
	return s.tables[name], true
}

func recordResponse(handler http.Handler, r *http.Request) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, r)
	return answer
}
