package s3

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"sluice/internal/awstest"
	"sluice/internal/sourcetest"
	"sluice/shared/job"
	"sluice/shared/source"
)

type files = sourcetest.Files

var must = sourcetest.Must

// bucket is a sourcetest.Storage.
type bucket struct {
	*awstest.Server
	name   string
	sender *s3.Client
}

func newBucket(t *testing.T, server *awstest.Server) *bucket {
	b := &bucket{server, awstest.Unique("inbox"), newClient(server.Config, "")}
	_, err := b.sender.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &b.name})
	must(t, err)
	return b
}

func (b *bucket) Put(t testing.TB, key, content string) {
	_, err := b.sender.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &b.name, Key: &key, Body: strings.NewReader(content)})
	must(t, err)
}

func (b *bucket) Files(t testing.TB) files {
	page, err := b.sender.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &b.name})
	must(t, err)
	all := files{}
	for _, listed := range page.Contents {
		object, err := b.sender.GetObject(t.Context(), &s3.GetObjectInput{Bucket: &b.name, Key: listed.Key})
		must(t, err)
		content, err := io.ReadAll(object.Body)
		must(t, err)
		must(t, object.Body.Close())
		all[*listed.Key] = string(content)
	}
	return all
}

func (b *bucket) tryOpen(t *testing.T, place job.Credentials, secrets job.Secrets) (*Source, error) {
	config := b.Config
	config.Retryer = func() aws.Retryer {
		return retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Millisecond)
	}
	place.Bucket = b.name
	return Open(t.Context(), config, place, secrets)
}

func (b *bucket) open(t *testing.T) *Source {
	s, err := b.tryOpen(t, job.Credentials{}, job.Secrets{})
	must(t, err)
	return s
}

// on answers that operation with handle, or every operation if it is empty, until the test ends or remove is called.
func (b *bucket) on(t *testing.T, operation string, handle awstest.Interceptor) (remove func()) {
	remove = b.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if operation == "" || call.Operation == operation {
			handle(call, w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	t.Cleanup(remove)
	return remove
}

// record collects what note makes of each request for that operation.
func (b *bucket) record(t *testing.T, operation string, note func(*http.Request) string) (notes func() []string) {
	var mu sync.Mutex
	var all []string
	b.on(t, operation, func(_ awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		all = append(all, note(r))
		mu.Unlock()
		next.ServeHTTP(w, r)
	})
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(all)
	}
}

func refuse(status int, code string) awstest.Interceptor {
	return func(call awstest.Call, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		call.Refuse(w, status, code)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("error %v; want one with %q", err, part)
	}
}

func TestContract(t *testing.T) {
	server := awstest.Start(t)
	sourcetest.Run(t, func(t *testing.T) (source.Source, sourcetest.Storage) {
		b := newBucket(t, server)
		return b.open(t), b
	})
}

func TestListing(t *testing.T) {
	b := newBucket(t, awstest.Start(t))
	for _, key := range []string{"in/", "in/eu/a.csv", "in/eu/old/b.csv", "in/us/c.csv", "out/d.csv"} {
		b.Put(t, key, "")
	}
	s := b.open(t)
	asked := b.record(t, "ListObjectsV2", func(r *http.Request) string { return r.FormValue("prefix") + "|" + r.FormValue("delimiter") })
	sourcetest.WantListed(t, s, "in")
	sourcetest.WantListed(t, s, "in/e*/a*.csv", "in/eu/a.csv")
	sourcetest.WantListed(t, s, "in/**", "in/eu/a.csv", "in/eu/old/b.csv", "in/us/c.csv")
	sourcetest.WantListed(t, s, "/out", "out/d.csv")
	got, want := strings.Join(asked(), " "), "in/|/ in/e|/ in/eu/a|/ in/| out/|/ /out/|/"
	if got != want {
		t.Errorf("asked for %s, want %s", got, want)
	}

	b.on(t, "ListObjectsV2", func(_ awstest.Call, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprint(w, "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>")
	})
	_, err := s.List(t.Context(), "in")
	wantError(t, err, "without a continuation token")
}

func TestWhoSignsAndForWhichRegion(t *testing.T) {
	b := newBucket(t, awstest.Start(t))
	b.Put(t, "a.csv", "a")
	b.on(t, "HeadBucket", func(_ awstest.Call, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("X-Amz-Bucket-Region", "eu-central-1")
		w.WriteHeader(http.StatusMovedPermanently)
	})
	b.on(t, "AssumeRole", func(call awstest.Call, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>role-of-%s</AccessKeyId>
			<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
			</Credentials></AssumeRoleResult></AssumeRoleResponse>`, call.AccessKey)
	})
	keys := job.Secrets{AccessKeyID: "vendor", SecretAccessKey: "dummy"}
	for _, c := range []struct {
		place       job.Credentials
		secrets     job.Secrets
		key, region string
	}{
		{job.Credentials{}, job.Secrets{}, awstest.AccessKey, "eu-central-1"},
		{job.Credentials{Region: "ap-south-1"}, keys, "vendor", "ap-south-1"},
		{job.Credentials{RoleARN: role}, job.Secrets{}, "role-of-" + awstest.AccessKey, "eu-central-1"},
		{job.Credentials{RoleARN: role}, keys, "role-of-vendor", "eu-central-1"},
	} {
		s, err := b.tryOpen(t, c.place, c.secrets)
		must(t, err)
		signatures := b.record(t, "ListObjectsV2", func(r *http.Request) string { return r.Header.Get("Authorization") })
		sourcetest.WantListed(t, s, "", "a.csv")
		got := signatures()[0]
		if !strings.Contains(got, "="+c.key+"/") || !strings.Contains(got, "/"+c.region+"/s3/") {
			t.Errorf("%+v signed %s; want key %s in %s", c.place, got, c.key, c.region)
		}
	}
}

const role = "arn:aws:iam::123456789012:role/reader"

func TestCompatibleEndpoint(t *testing.T) {
	b := newBucket(t, awstest.Start(t))
	b.Put(t, "a.csv", "a")
	amazon := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s went to AWS", r.URL) }))
	defer amazon.Close()
	config := b.Config
	config.BaseEndpoint = &amazon.URL
	s, err := Open(t.Context(), config, job.Credentials{Bucket: b.name, Endpoint: b.URL}, job.Secrets{})
	must(t, err)
	// Such a store may not know conditional copies and deletes.
	b.on(t, "", func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet && r.Header.Get("If-Match")+r.Header.Get("If-None-Match") != "" {
			call.Refuse(w, http.StatusNotImplemented, "NotImplemented")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	file := sourcetest.Only(t, s, "")
	sourcetest.WantContent(t, s, file, "a")
	must(t, s.Move(t.Context(), file, "done"))
	sourcetest.WantFiles(t, b, files{"done/a.csv": "a"})
}

func TestPermissionsNeeded(t *testing.T) {
	b := newBucket(t, awstest.Start(t))
	b.Put(t, "in/a.csv", "a")
	wantNeeds := func(want string, calls func()) {
		t.Helper()
		before, needs := len(b.Calls()), map[string]bool{}
		calls()
		for _, call := range b.Calls()[before:] {
			for _, need := range call.Needs {
				needs[need.Action] = true
			}
		}
		got := strings.Join(slices.Sorted(maps.Keys(needs)), " ")
		if got != want {
			t.Errorf("needed %s, want %s", got, want)
		}
	}
	var s *Source
	var file source.File
	wantNeeds("s3:GetObject s3:ListBucket", func() {
		s = b.open(t)
		file = sourcetest.Only(t, s, "in")
		sourcetest.WantContent(t, s, file, "a")
	})
	wantNeeds("s3:DeleteObject s3:GetObject s3:PutObject", func() { must(t, s.Move(t.Context(), file, "done")) })
	file = sourcetest.Only(t, s, "done")
	wantNeeds("s3:DeleteObject s3:GetObject", func() { must(t, s.Delete(t.Context(), file)) })
	wantNeeds("s3:ListBucket sts:AssumeRole", func() {
		_, err := b.tryOpen(t, job.Credentials{RoleARN: role}, job.Secrets{})
		must(t, err)
	})
}

func TestRefusalsGiveTheRemedy(t *testing.T) {
	b := newBucket(t, awstest.Start(t))
	b.Put(t, "in/a.csv", "a")
	s := b.open(t)
	file := sourcetest.Only(t, s, "in")
	list := func() error { _, err := s.List(t.Context(), "in"); return err }
	for _, c := range []struct {
		operation string
		status    int
		call      func() error
		want      string
	}{
		{"ListObjectsV2", 403, list, "allowed s3:ListBucket"},
		{"ListObjectsV2", 404, list, "check bucket_name"},
		{"ListObjectsV2", 301, list, "correct or remove region"},
		{"GetObject", 403, func() error { _, err := sourcetest.Read(t, s, file); return err }, "allowed s3:GetObject"},
		{"HeadObject", 403, func() error { return s.Delete(t.Context(), file) }, "s3:GetObject"},
		{"DeleteObject", 403, func() error { return s.Delete(t.Context(), file) }, "s3:DeleteObject"},
		{"CopyObject", 403, func() error { return s.Move(t.Context(), file, "done") }, "s3:PutObject"},
		{"AssumeRole", 403, func() error { _, err := b.tryOpen(t, job.Credentials{RoleARN: role}, job.Secrets{}); return err }, "allowed sts:AssumeRole"},
	} {
		remove := b.on(t, c.operation, refuse(c.status, "Refused"))
		wantError(t, c.call(), c.want)
		remove()
	}
	wantError(t, s.Move(t.Context(), source.File{Path: file.Path, Size: 6 << 30}, "done"), "at most 5 GB")
	sourcetest.WantFiles(t, b, files{"in/a.csv": "a"})
}

func TestKeysThatAServiceQuotesAreWithheld(t *testing.T) {
	b := newBucket(t, awstest.Start(t))
	keys := job.Secrets{AccessKeyID: "dummy-key-id", SecretAccessKey: "dummy-secret"}
	b.on(t, "", refuse(http.StatusBadRequest, "Malformed dummy-key-id dummy-secret"))
	_, roleErr := b.tryOpen(t, job.Credentials{RoleARN: role}, keys)
	s, err := b.tryOpen(t, job.Credentials{}, keys)
	must(t, err)
	_, listErr := s.List(t.Context(), "")
	wantError(t, roleErr, "Malformed (withheld) (withheld)")
	wantError(t, listErr, "Malformed (withheld) (withheld)")
}
