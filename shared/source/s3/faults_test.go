package s3

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"sluice/internal/awstest"
	"sluice/internal/sourcetest"
	"sluice/shared/source"
)

// withFile returns a source on a new bucket that holds in/a.csv.
func withFile(t *testing.T, server *awstest.Server, content string) (*bucket, *Source, source.File) {
	b := newBucket(t, server)
	b.Put(t, "in/a.csv", content)
	s := b.open(t)
	return b, s, sourcetest.Only(t, s, "in")
}

// cutBodies sends at most that many bytes of each answer, and then calls cut and drops the connection.
func cutBodies(most int, cut func(*http.Request)) awstest.Interceptor {
	return func(_ awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Next(most))
		if answer.Body.Len() > 0 {
			w.(http.Flusher).Flush()
			cut(r)
			panic(http.ErrAbortHandler)
		}
	}
}

func TestBrokenDownloads(t *testing.T) {
	server, content := awstest.Start(t), sourcetest.Noise(50_000)
	atOnce := func(*http.Request) {}
	stall := func(r *http.Request) { <-r.Context().Done() }

	t.Run("go on from where they broke off", func(t *testing.T) {
		b, s, file := withFile(t, server, content)
		b.on(t, "GetObject", cutBodies(10_000, atOnce))
		ranges := b.record(t, "GetObject", func(r *http.Request) string { return r.Header.Get("Range") })
		sourcetest.WantContent(t, s, file, content)
		got := ranges()
		if !slices.Equal(got, []string{"", "bytes=10000-", "bytes=20000-", "bytes=30000-", "bytes=40000-"}) {
			t.Errorf("asked for %q", got)
		}
	})
	t.Run("go on after a stall", func(t *testing.T) {
		b, s, file := withFile(t, server, content)
		s.stallTimeout = 2 * time.Second
		b.on(t, "GetObject", cutBodies(30_000, stall))
		sourcetest.WantContent(t, s, file, content)
	})
	t.Run("are given up without progress", func(t *testing.T) {
		b, s, file := withFile(t, server, content)
		b.on(t, "GetObject", cutBodies(0, atOnce))
		_, err := sourcetest.Read(t, s, file)
		wantError(t, err, "the download broke off")
	})
	t.Run("start again where ranges are ignored", func(t *testing.T) {
		b, s, file := withFile(t, server, content)
		var calls atomic.Int64
		b.on(t, "GetObject", func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Del("Range")
			cutBodies(20_000*int(calls.Add(1)), atOnce)(call, w, r, next)
		})
		sourcetest.WantContent(t, s, file, content)
	})
	t.Run("never join two versions, even where conditions are ignored", func(t *testing.T) {
		b, s, file := withFile(t, server, content)
		b.on(t, "GetObject", func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Del("If-Match")
			cutBodies(30_000, func(*http.Request) { b.Put(t, file.Path, "x"+content[1:]) })(call, w, r, next)
		})
		if _, err := sourcetest.Read(t, s, file); !errors.Is(err, source.ErrChanged) {
			t.Errorf("Fetch: %v; want ErrChanged", err)
		}
	})
	t.Run("a listing that stalls is given up", func(t *testing.T) {
		b, s, _ := withFile(t, server, content)
		s.stallTimeout = 50 * time.Millisecond
		b.on(t, "ListObjectsV2", cutBodies(10, stall))
		_, err := s.List(t.Context(), "in")
		wantError(t, err, "the server stalled")
	})
}

// conditional runs race ahead of the first request, and then holds it to a condition on an object's ETag, as S3 does and the emulators do not always.
func (b *bucket) conditional(header, key string, race func()) awstest.Interceptor {
	var raced atomic.Bool
	return func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !raced.Swap(true) {
			race()
		}
		head, _ := (&Source{client: b.sender, bucket: b.name, stallTimeout: source.StallTimeout}).head(r.Context(), key)
		condition := r.Header.Get(header)
		if condition == "*" && call.Resource == b.name+"/"+key || condition != "*" && condition != "" && condition != *head.ETag {
			call.Refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func TestAnUploadAtTheLastMomentSurvives(t *testing.T) {
	server := awstest.Start(t)
	for _, c := range []struct {
		operation, header string
		want              files
	}{
		{"CopyObject", "X-Amz-Copy-Source-If-Match", files{"in/a.csv": "new"}},
		{"DeleteObject", "If-Match", files{"in/a.csv": "new", "done/a.csv": "old"}},
	} {
		t.Run("before "+c.operation, func(t *testing.T) {
			b, s, file := withFile(t, server, "old")
			b.on(t, c.operation, b.conditional(c.header, file.Path, func() { b.Put(t, file.Path, "new") }))
			if err := s.Move(t.Context(), file, "done"); !errors.Is(err, source.ErrChanged) {
				t.Errorf("Move: %v; want ErrChanged", err)
			}
			sourcetest.WantFiles(t, b, c.want)
		})
	}
	t.Run("at the target", func(t *testing.T) {
		b, s, file := withFile(t, server, "old")
		b.on(t, "CopyObject", b.conditional("If-None-Match", "done/a.csv", func() { b.Put(t, "done/a.csv", "other") }))
		must(t, s.Move(t.Context(), file, "done"))
		sourcetest.WantFiles(t, b, files{"done/a.csv": "other", "done/" + slices.Collect(file.Names)[1]: "old"})
	})
}

func TestAMoveThatIsRepeatedMakesOneCopy(t *testing.T) {
	server := awstest.Start(t)
	t.Run("after a failed delete", func(t *testing.T) {
		b, s, file := withFile(t, server, "old")
		allow := b.on(t, "DeleteObject", refuse(http.StatusForbidden, "AccessDenied"))
		wantError(t, s.Move(t.Context(), file, "done"), "AccessDenied")
		allow()
		must(t, s.Move(t.Context(), file, "done"))
		sourcetest.WantFiles(t, b, files{"done/a.csv": "old"})
	})
	for _, operation := range []string{"CopyObject", "DeleteObject"} {
		t.Run(fmt.Sprint("after a lost answer to ", operation), func(t *testing.T) {
			b, s, file := withFile(t, server, "old")
			var lost atomic.Bool
			b.on(t, operation, func(_ awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
				if !lost.Swap(true) {
					next.ServeHTTP(httptest.NewRecorder(), r)
					panic(http.ErrAbortHandler)
				}
				next.ServeHTTP(w, r)
			})
			must(t, s.Move(t.Context(), file, "done"))
			sourcetest.WantFiles(t, b, files{"done/a.csv": "old"})
		})
	}
}

func TestTheSameContentUploadedAgainIsAnotherVersion(t *testing.T) {
	b, s, file := withFile(t, awstest.Start(t), "same")
	for sourcetest.Only(t, s, "in").Modified.Unix() == file.Modified.Unix() {
		time.Sleep(100 * time.Millisecond)
		b.Put(t, file.Path, "same")
	}
	if err := s.Delete(t.Context(), file); !errors.Is(err, source.ErrChanged) {
		t.Errorf("Delete: %v; want ErrChanged", err)
	}
	sourcetest.WantFiles(t, b, files{"in/a.csv": "same"})
}
