package sftp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"sluice/internal/sftptest"
	"sluice/internal/sourcetest"
	"sluice/shared/source"
)

type (
	request = sftptest.Request
	files   = sourcetest.Files
)

// scene is a server with the listed file in/a.csv, and a hook that can be set later.
type scene struct {
	sourcetest.Folder
	server *sftptest.Server
	source *Source
	file   source.File
	hook   atomic.Pointer[func(request) error]
}

func newScene(t *testing.T, content string, options ...sftptest.Option) *scene {
	s := &scene{}
	s.before(func(request) error { return nil })
	s.server = sftptest.Start(t, append(options, sftptest.Before(func(r request) error { return (*s.hook.Load())(r) }))...)
	s.Folder = sourcetest.Folder(s.server.Root)
	s.Put(t, "in/a.csv", content)
	s.source = dial(t, s.server)
	s.file = sourcetest.Only(t, s.source, "in")
	return s
}

func (s *scene) before(hook func(request) error) { s.hook.Store(&hook) }

// once runs event ahead of the first request of that method that is at or past the offset.
func (s *scene) once(method string, offset int64, event func() error) (happened *atomic.Bool) {
	happened = new(atomic.Bool)
	s.before(func(r request) error {
		if r.Method == method && r.Offset >= offset && !happened.Swap(true) {
			return event()
		}
		return nil
	})
	return happened
}

var errCut = errors.New("the request never arrived")

func (s *scene) drop() error {
	s.server.Drop()
	return errCut
}

func stall(t *testing.T) error {
	<-t.Context().Done()
	return errCut
}

var megabyte = sourcetest.Noise(1 << 20)

func TestShortReadsLoseNothing(t *testing.T) {
	for _, most := range []int{1000, 16 << 10, 32<<10 - 1} {
		s := newScene(t, megabyte, sftptest.ShortReads(most))
		sourcetest.WantContent(t, s.source, s.file, megabyte)
	}
}

func TestDownloadSlowsForAServerThatFailsReadsOutOfOrder(t *testing.T) {
	s := newScene(t, megabyte)
	failed := s.once("Read", 200<<10, func() error { return errors.New("out of order") })
	sourcetest.WantContent(t, s.source, s.file, megabyte)
	if !failed.Load() {
		t.Error("no read failed")
	}
}

func TestAnEarlyEndIsAnError(t *testing.T) {
	s := newScene(t, megabyte)
	s.before(func(r request) error {
		if r.Offset >= 512<<10 {
			return io.EOF
		}
		return nil
	})
	_, err := sourcetest.Read(t, s.source, s.file)
	wantError(t, err, "in/a.csv", "the server lists 1048576 bytes")
}

func TestDownloadGoesOnFromWhereEachConnectionWasLost(t *testing.T) {
	const drops, stride = maxConnections + 1, 3 << 20 // a stride is more than is ever in flight
	content := sourcetest.Noise(drops*stride + 5)
	s := newScene(t, content)
	var dropped, starts atomic.Int64
	s.before(func(r request) error {
		if r.Method == "Read" && r.Offset == 0 {
			starts.Add(1)
		}
		n := dropped.Load()
		if r.Offset == (n+1)*stride && dropped.CompareAndSwap(n, n+1) {
			return s.drop()
		}
		return nil
	})
	sourcetest.WantContent(t, s.source, s.file, content)
	if dropped.Load() != drops || starts.Load() != 1 {
		t.Errorf("%d drops and %d starts, want %d and 1", dropped.Load(), starts.Load(), drops)
	}
}

func TestAServerThatAlwaysDropsIsGivenUp(t *testing.T) {
	s := newScene(t, megabyte)
	s.before(func(request) error { return s.drop() })
	_, err := sourcetest.Read(t, s.source, s.file)
	wantError(t, err, "the connection was lost")
	listed, err := s.source.List(t.Context(), "in")
	if !errors.Is(err, errLost) || listed != nil {
		t.Errorf("List = %v, %v", listed, err)
	}
}

func TestReconnectsBetweenCalls(t *testing.T) {
	s := newScene(t, "a")
	s.server.Drop()
	sourcetest.WantListed(t, s.source, "in", "in/a.csv")
	logins := s.server.LoginAttempts()
	s.source.current.lastUsed = time.Now().Add(-2 * maxIdle)
	sourcetest.WantContent(t, s.source, s.file, "a")
	if s.server.LoginAttempts() == logins {
		t.Error("an idle connection was used again")
	}
}

func TestStalls(t *testing.T) {
	t.Run("one is got over", func(t *testing.T) {
		t.Parallel()
		s := newScene(t, megabyte)
		s.source.stallTimeout = 2 * time.Second
		s.once("Read", 512<<10, func() error { return stall(t) })
		sourcetest.WantContent(t, s.source, s.file, megabyte)
	})
	t.Run("a lasting one is given up", func(t *testing.T) {
		t.Parallel()
		s := newScene(t, "a")
		s.source.stallTimeout = 500 * time.Millisecond
		s.before(func(request) error { return stall(t) })
		_, err := s.source.List(t.Context(), "in")
		wantError(t, err, "the server stalled")
	})
	t.Run("the context ends one", func(t *testing.T) {
		s := newScene(t, "a")
		ctx, cancel := context.WithCancel(t.Context())
		s.once("List", 0, func() error { cancel(); return stall(t) })
		if _, err := s.source.List(ctx, "in"); !errors.Is(err, context.Canceled) {
			t.Errorf("List: %v", err)
		}
	})
}

func TestAFileThatChangesDuringItsDownload(t *testing.T) {
	resize := func(size int64) func(*testing.T, *scene) error {
		return func(_ *testing.T, s *scene) error {
			return os.Truncate(filepath.Join(s.server.Root, s.file.Path), size)
		}
	}
	other := "x" + megabyte[1:]
	for name, change := range map[string]func(*testing.T, *scene) error{
		"grows":                   resize(2 << 20),
		"shrinks":                 resize(1000),
		"is swapped":              func(t *testing.T, s *scene) error { s.Put(t, s.file.Path, other); return nil },
		"is swapped across a cut": func(t *testing.T, s *scene) error { s.Put(t, s.file.Path, other); return s.drop() },
		"is removed":              func(_ *testing.T, s *scene) error { return os.Remove(filepath.Join(s.server.Root, s.file.Path)) },
	} {
		for method, offset := range map[string]int64{"Open": 0, "Read": 512 << 10} {
			t.Run(name+" before "+method, func(t *testing.T) {
				s := newScene(t, megabyte)
				s.once(method, offset, func() error { return change(t, s) })
				if _, err := sourcetest.Read(t, s.source, s.file); !errors.Is(err, source.ErrChanged) {
					t.Errorf("Fetch: %v; want ErrChanged", err)
				}
			})
		}
	}
}

// actions are the result actions, with what each leaves of in/a.csv if that holds "old".
var actions = []struct {
	name   string
	do     func(context.Context, *Source, source.File) error
	leaves func() files
}{
	{"delete", func(ctx context.Context, s *Source, f source.File) error { return s.Delete(ctx, f) }, func() files { return files{} }},
	{"move", func(ctx context.Context, s *Source, f source.File) error { return s.Move(ctx, f, "done") }, func() files { return files{"done/a.csv": "old"} }},
}

func TestAFileSwappedJustBeforeItsRenameIsPutBack(t *testing.T) {
	for _, action := range actions {
		for _, newer := range []string{"new", "longer"} {
			t.Run(action.name+" "+newer, func(t *testing.T) {
				t.Parallel()
				s := newScene(t, "old")
				s.once("Rename", 0, func() error { s.Put(t, "in/a.csv", newer); return nil })
				if err := action.do(t.Context(), s.source, s.file); !errors.Is(err, source.ErrChanged) {
					t.Errorf("%v; want ErrChanged", err)
				}
				sourcetest.WantFiles(t, s, files{"in/a.csv": newer})
			})
		}
	}
}

func TestAFileThatGoesJustBeforeItsRename(t *testing.T) {
	lateClaim := func(path string) error { return os.Rename(path, path+".sluice-0123abcd.part") }
	for _, takeAway := range []func(string) error{os.Remove, lateClaim} {
		s := newScene(t, "old")
		s.once("Rename", 0, func() error { return takeAway(filepath.Join(s.server.Root, s.file.Path)) })
		must(t, s.source.Delete(t.Context(), s.file))
		sourcetest.WantFiles(t, s, nil)
	}
}

func TestActionsOnAServerThatRenamesByCopying(t *testing.T) {
	for _, action := range actions {
		t.Run(action.name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, "old", sftptest.RenameByCopy())
			must(t, action.do(t.Context(), s.source, s.file))
			sourcetest.WantFiles(t, s, action.leaves())
		})
	}
}

func TestAForbiddenActionLeavesTheFileAsItWas(t *testing.T) {
	for _, c := range []struct {
		action       int
		method, want string
	}{{0, "Remove", "deleting in/a.csv"}, {1, "Mkdir", "making folder done"}} {
		s := newScene(t, "old")
		s.once(c.method, 0, func() error { return fs.ErrPermission })
		wantError(t, actions[c.action].do(t.Context(), s.source, s.file), c.want)
		sourcetest.WantFiles(t, s, files{"in/a.csv": "old"})
	}
}

// The process dies ahead of each request in turn. Another then finds the file as it was listed, and finishes.
func TestActionsSurviveACrashAtEachStep(t *testing.T) {
	for _, action := range actions {
		for _, uploadMeanwhile := range []bool{false, true} {
			for step, finished := int64(1), false; !finished; step++ {
				t.Run(fmt.Sprint(action.name, " step ", step, " upload ", uploadMeanwhile), func(t *testing.T) {
					finished = true
					s := newScene(t, "old")
					ctx, crash := context.WithCancel(t.Context())
					defer crash()
					var requests atomic.Int64
					s.before(func(request) error {
						if requests.Add(1) != step {
							return nil
						}
						crash()
						return s.drop()
					})
					finished = action.do(ctx, s.source, s.file) == nil
					if finished {
						sourcetest.WantFiles(t, s, action.leaves())
						return
					}
					next, want := dial(t, s.server), action.leaves()
					file := sourcetest.Only(t, next, "in/*.csv")
					if file != s.file {
						t.Fatalf("listed as %+v, and before as %+v", file, s.file)
					}
					_, unclaimed := s.Files(t)["in/a.csv"]
					if uploadMeanwhile && !unclaimed {
						s.Put(t, "in/a.csv", "new")
						want["in/a.csv"] = "new"
						sourcetest.WantListed(t, next, "in", "in/a.csv", "in/a.csv")
					}
					sourcetest.WantContent(t, next, s.file, "old")
					must(t, action.do(t.Context(), next, s.file))
					sourcetest.WantFiles(t, s, want)
				})
			}
		}
	}
}

// Each change in turn is carried out, and the connection is lost before its answer.
func TestActionsSurviveALostAnswerAtEachStep(t *testing.T) {
	for _, action := range actions {
		for step := int64(1); ; step++ {
			s := newScene(t, "old")
			var requests atomic.Int64
			s.before(func(r request) error {
				if slices.Contains([]string{"Rename", "Remove", "Mkdir"}, r.Method) && requests.Add(1) == step {
					return sftptest.ErrLoseAnswer
				}
				return nil
			})
			must(t, action.do(t.Context(), s.source, s.file))
			sourcetest.WantFiles(t, s, action.leaves())
			if requests.Load() < step {
				break
			}
		}
	}
}
