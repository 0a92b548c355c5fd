package awstest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"

	"sluice/internal/dynamosim"
)

// Faults are shares, from 0 to 1, of the calls that Only picks, or of all calls.
type Faults struct {
	Seed uint64
	Only func(Call) bool
	// Failed and Throttled calls have no effect. Lost ones do, and then their connection is dropped.
	Failed, Throttled, Lost float64
	// HandedBack is the share of the items in BatchWriteItem and BatchGetItem that come back unprocessed.
	HandedBack float64
}

// Fault is what goes wrong with a call.
type Fault string

// The faults of a whole call.
const (
	Failed    Fault = "failed"
	Throttled Fault = "throttled"
	Lost      Fault = "lost"
)

// Inject replaces the faults in force. The zero Faults ends them.
func (s *Server) Inject(faults Faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = &injector{faults, rand.New(rand.NewPCG(faults.Seed, 0))}
}

type injector struct {
	Faults
	random *rand.Rand
}

func (in *injector) affects(call Call) bool { return in != nil && (in.Only == nil || in.Only(call)) }

func (in *injector) choose(call Call) Fault {
	if !in.affects(call) {
		return ""
	}
	draw := in.random.Float64()
	switch {
	case draw < in.Failed:
		return Failed
	case draw < in.Failed+in.Throttled:
		return Throttled
	case draw < in.Failed+in.Throttled+in.Lost:
		return Lost
	default:
		return ""
	}
}

func (in *injector) around(call Call, next http.Handler) http.Handler {
	if !in.affects(call) {
		return next
	}
	if in.HandedBack > 0 && (call.Operation == "BatchWriteItem" || call.Operation == "BatchGetItem") {
		random := rand.New(rand.NewPCG(in.random.Uint64(), 0))
		next = leaveUnprocessed(call, func() bool { return random.Float64() < in.HandedBack }, next)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch call.Fault {
		case Failed:
			call.Refuse(w, http.StatusInternalServerError, "InternalServerError")
		case Throttled:
			call.throttle(w)
		case Lost:
			recordResponse(next, r)
			panic(http.ErrAbortHandler)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// Refuse answers the call with an error, such as 403 "AccessDenied", in its service's form.
func (c Call) Refuse(w http.ResponseWriter, status int, code string) {
	const message = "injected by the test"
	form := "<Error><Code>%s</Code><Message>%s</Message></Error>"
	switch c.Service {
	case "sts", "sns":
		form = "<ErrorResponse>" + form + "</ErrorResponse>"
		fallthrough
	case "s3":
		w.WriteHeader(status)
		fmt.Fprintf(w, form, code, message)
	default:
		(&dynamosim.Fault{Code: code, Message: message}).Send(w, status)
	}
}

func (c Call) throttle(w http.ResponseWriter) {
	if c.Service == "s3" {
		c.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
	} else {
		c.Refuse(w, http.StatusBadRequest, "ThrottlingException")
	}
}

// leaveUnprocessed passes on the items of a batch that chosen spares, and reports the others as unprocessed.
func leaveUnprocessed(call Call, chosen func() bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, err := dynamosim.ParseRequest(call.Operation, string(call.Body))
		if err != nil {
			next.ServeHTTP(w, r)
			return
		}
		member, split := "UnprocessedItems", splitWrites
		if call.Operation == "BatchGetItem" {
			member, split = "UnprocessedKeys", splitGets
		}
		kept, unprocessed := split(request, chosen)
		if string(kept) == "{}" {
			call.throttle(w)
			return
		}
		setBody(r, withMember(call.Body, "RequestItems", kept))
		answer := recordResponse(next, r)
		var own map[string]map[string]json.RawMessage
		_ = json.Unmarshal(answer.Body.Bytes(), &own) // members of other shapes do not matter
		switch {
		case answer.Code != http.StatusOK:
			dynamosim.Answer(w, answer.Code, answer.Body.Bytes())
		case len(own[member]) > 0:
			// The emulator hands items back too. Throttling the whole call loses none of either.
			call.throttle(w)
		default:
			dynamosim.Answer(w, answer.Code, withMember(answer.Body.Bytes(), member, unprocessed))
		}
	})
}

func splitWrites(request *dynamosim.Request, chosen func() bool) (kept, unprocessed json.RawMessage) {
	writes := map[bool][]dynamosim.Write{}
	for _, write := range request.Writes {
		side := chosen()
		writes[side] = append(writes[side], write)
	}
	return dynamosim.WritesJSON(writes[false]), dynamosim.WritesJSON(writes[true])
}

func splitGets(request *dynamosim.Request, chosen func() bool) (kept, unprocessed json.RawMessage) {
	gets := map[bool]map[string]dynamosim.Gets{false: {}, true: {}}
	for _, table := range request.Tables() {
		for _, key := range request.Gets[table].Keys {
			side := gets[chosen()]
			side[table] = dynamosim.Gets{Keys: append(side[table].Keys, key), ConsistentRead: request.Gets[table].ConsistentRead}
		}
	}
	kept, _ = json.Marshal(gets[false])
	unprocessed, _ = json.Marshal(gets[true])
	return kept, unprocessed
}

func withMember(object []byte, name string, value json.RawMessage) []byte {
	members := map[string]json.RawMessage{}
	_ = json.Unmarshal(object, &members) // it has been parsed before
	members[name] = value
	object, _ = json.Marshal(members)
	return object
}
