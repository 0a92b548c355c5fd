// Package awstest gives tests an AWS on 127.0.0.1: an emulator behind a front that is strict where the emulator
// is lax, records every call and injects faults.
//
// The emulator is kumo, or moto when SLUICE_TEST_OUTSIDE=1. Kumo has one state for the whole process. What a test
// made is removed when it ends, but tests that run in parallel must use different names, such as Unique gives.
package awstest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"sluice/internal/dynamosim"
)

// The identity of the emulated account, as it appears in the ARNs of a Need.
const (
	Region    = "us-east-1"
	Account   = "123456789012"
	AccessKey = "test"
	secretKey = "test"
)

// Server is a running AWS.
type Server struct {
	URL    string
	Config aws.Config

	backend http.Handler

	mu           sync.Mutex
	calls        []Call
	interceptors []*Interceptor
	faults       *injector
}

// Interceptor sees a call before the emulator does. It answers by itself, or passes the request to next.
type Interceptor func(call Call, w http.ResponseWriter, r *http.Request, next http.Handler)

// Option changes what Start starts.
type Option func(emulator http.Handler) http.Handler

// Simulated serves DynamoDB from sim, also when the tests run Outside.
func Simulated(sim *dynamosim.Sim) Option {
	return func(emulator http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, ok := dynamosim.Operation(r)
			if ok {
				sim.ServeHTTP(w, r)
			} else {
				emulator.ServeHTTP(w, r)
			}
		})
	}
}

// FullDynamoDB is for tests that change a table's indexes, patch over 35 columns, or patch or find by a
// column with other than letters, digits and "_" in its name. Kumo cannot, so the simulator takes its place.
// Moto stays, though it ignores the condition on deleting a row of some 150 columns.
func FullDynamoDB(emulator http.Handler) http.Handler {
	if Outside() {
		return emulator
	}
	return Simulated(dynamosim.New(dynamosim.Limits{}))(emulator)
}

// Outside reports whether the tests are to run against programs other than the ones built into them.
func Outside() bool { return os.Getenv("SLUICE_TEST_OUTSIDE") == "1" }

// Start starts an AWS that lasts until the test ends.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	s := &Server{}
	if Outside() {
		s.backend = newStrict(startMoto(t))
	} else {
		s.backend = newStrict(startKumo(t))
	}
	for _, option := range options {
		s.backend = option(s.backend)
	}
	front := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
	})
	s.URL, s.Config = front.URL, ConfigFor(front.URL)
	return s
}

// ConfigFor returns the settings, with dummy credentials, for a stand-in at url.
func ConfigFor(url string) aws.Config {
	return aws.Config{
		Region:       Region,
		BaseEndpoint: aws.String(url),
		Credentials:  credentials.NewStaticCredentialsProvider(AccessKey, secretKey, ""),
	}
}

// Env returns the variables that point a child process at the server and nowhere else.
// A later AWS_ACCESS_KEY_ID tells that process's calls apart.
func (s *Server) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + s.URL,
		"AWS_REGION=" + Region,
		"AWS_ACCESS_KEY_ID=" + AccessKey,
		"AWS_SECRET_ACCESS_KEY=" + secretKey,
		"AWS_SESSION_TOKEN=",
		"AWS_PROFILE=",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

var named atomic.Int64

// Unique returns a name that starts with prefix and that no other test in the process has.
func Unique(prefix string) string { return fmt.Sprintf("%s-%d", prefix, named.Add(1)) }

// Calls returns the calls so far, in order of arrival and without their bodies.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Intercept shows each call to intercept, ahead of the earlier interceptors, until remove is called.
func (s *Server) Intercept(intercept Interceptor) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interceptors = append(s.interceptors, &intercept)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.interceptors = slices.DeleteFunc(s.interceptors, func(i *Interceptor) bool { return i == &intercept })
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	received := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead))
	if _, err := received.ReadFrom(r.Body); err != nil {
		panic(http.ErrAbortHandler)
	}
	body := received.Bytes()
	setBody(r, body)
	call := identify(r, body)

	s.mu.Lock()
	call.Fault = s.faults.choose(call)
	s.calls = append(s.calls, call)
	call.Body = body
	handler := s.faults.around(call, s.backend)
	for _, intercept := range s.interceptors {
		next := handler
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*intercept)(call, w, r, next) })
	}
	s.mu.Unlock()

	handler.ServeHTTP(w, r)
}

// bufferedBody is a request's body that every layer of the front can look at.
type bufferedBody struct {
	*bytes.Reader
	whole []byte
}

func (bufferedBody) Close() error { return nil }

func setBody(r *http.Request, body []byte) {
	r.Body, r.ContentLength = bufferedBody{bytes.NewReader(body), body}, int64(len(body))
}

func bodyOf(r *http.Request) []byte {
	_, held := r.Body.(bufferedBody)
	if !held {
		body, _ := io.ReadAll(r.Body) // an interceptor's own, in memory
		setBody(r, body)
	}
	return r.Body.(bufferedBody).whole
}
