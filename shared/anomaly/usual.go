package anomaly

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"sluice/shared/finding"
	"sluice/shared/job"
	"sluice/shared/record"
)

const (
	usualVersion = 1
	// So many of the latest are remembered.
	rememberedFiles  = 100
	rememberedLosses = 30
)

// usual is what a dataset has learned of its files. It is stored as JSON, and has counts and hashes but no values.
type usual struct {
	Version int `json:"version"`
	// Files are oldest first.
	Files []pastFile `json:"files,omitempty"`
	// Tail has the hashes of the last snapshot's final keys, the last one first.
	Tail      []uint64 `json:"tail,omitempty"`
	KeyShapes []uint32 `json:"key_shapes,omitempty"`
	// LastDelta is a sample of the LastDeltaRows changes of the last delta, until a snapshot follows it.
	LastDelta     []pastChange `json:"last_delta,omitempty"`
	LastDeltaRows int          `json:"last_delta_rows,omitempty"`

	Scopes map[scope]scopeHistory `json:"scopes,omitempty"`
}

// scope is how much of a dataset a file speaks for. What is usual for snapshots says nothing of deltas.
type scope string

func scopeOf(method job.Method) scope {
	switch {
	case method.IsSnapshot():
		return "snapshot"
	case len(method.ReplaceWithin) > 0:
		return "groups"
	default:
		return "delta"
	}
}

// scopeHistory is what is usual for the files of one scope. It knows columns by nameHash.
type scopeHistory struct {
	// Runs counts the runs that changed something.
	Runs   int     `json:"runs"`
	Losses []loss  `json:"losses,omitempty"`
	Habits []habit `json:"habits,omitempty"`
	// Columns are those that deltas have had. The last file was in the order of the Sorted ones. For Steady, see isSteady.
	Columns []uint32 `json:"columns,omitempty"`
	Sorted  []uint32 `json:"sorted,omitempty"`
	Steady  []uint32 `json:"steady,omitempty"`
	// Filter and Sources are hashes of the last run's settings: of where, and of what decides each column's values.
	Filter  uint32            `json:"filter,omitempty"`
	Sources map[uint32]uint32 `json:"sources,omitempty"`
}

// decodeUsual returns the zero usual for one that is missing or of another version: it can all be learned again.
func decodeUsual(encoded json.RawMessage) usual {
	var u usual
	if err := json.Unmarshal(encoded, &u); err != nil || u.Version != usualVersion {
		return usual{}
	}
	return u
}

func (u usual) encode() json.RawMessage {
	encoded, _ := json.Marshal(u) // numbers and strings cannot fail
	return encoded
}

func nameHash(name string) uint32 { return uint32(xxh3.HashString(name)) }

// union returns the hashes in order, each once.
func union(hashes ...[]uint32) []uint32 {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(hashes...))))
}

func latest[T any](all []T, count int) []T { return all[max(len(all)-count, 0):] }

func settingsHash(settings ...any) uint32 {
	encoded, _ := json.Marshal(settings) // they were read from JSON
	return nameHash(string(encoded))
}

func filterHash(method job.Method) uint32 {
	if len(method.Where) == 0 {
		return 0
	}
	return settingsHash(method.Where)
}

// sourceHash is 0 for a column that has the values of the file's column of that name.
func sourceHash(c job.Column) uint32 {
	hash := func(c job.Column) uint32 { return settingsHash(c.From, c.Position, c.Format, c.Value, c.Normalize) }
	return hash(c) ^ hash(job.Column{})
}

// isRedeclared reports whether the job has changed where a column's values come from.
func (h scopeHistory) isRedeclared(method job.Method, name string) bool {
	return h.Runs > 0 && h.Sources[nameHash(record.FoldName(name))] != sourceHash(method.Column(name))
}

// hasHad reports whether the scope's files have had a column. Before the first, all of the dataset's count.
func (h scopeHistory) hasHad(name string) bool {
	return len(h.Columns) == 0 || slices.Contains(h.Columns, nameHash(name))
}

// verdict is what became of a file's findings. Those approved are among the unusual.
type verdict struct {
	unusual, habitual, approved []finding.Finding
}

func (e *evidence) nextUsual(v verdict) usual {
	next := e.usual
	next.Version = usualVersion
	this := pastFileOf(e.file)
	others := slices.DeleteFunc(slices.Clone(next.Files), func(f pastFile) bool { return f == this })
	next.Files = latest(append(others, this), rememberedFiles)
	next.KeyShapes = e.nextKeyShapes()
	if e.in.Method.IsSnapshot() {
		next.Tail = e.lastKeys.lastFirst()
	}
	if e.in.Method.IsSnapshot() || e.changes.rows > 0 {
		next.LastDelta = nil
		next.LastDeltaRows = 0
	}
	for _, change := range e.delta.made.all() {
		next.LastDelta = append(next.LastDelta, *change)
		next.LastDeltaRows = e.changes.rows
	}
	next.Scopes = map[scope]scopeHistory{}
	maps.Copy(next.Scopes, e.usual.Scopes)
	next.Scopes[scopeOf(e.in.Method)] = e.nextHistory(v)
	return next
}

func (e *evidence) nextHistory(v verdict) scopeHistory {
	next := scopeHistory{
		Runs:    e.past.Runs,
		Losses:  e.past.Losses,
		Columns: e.past.Columns,
		Filter:  filterHash(e.in.Method),
		Sources: map[uint32]uint32{},
	}
	if e.changes.rows > 0 {
		next.Runs++
	}
	next.Habits = nextHabits(e.past.Habits, next.Runs, v)
	// A loss that was unusual stays out of the history even if it was approved, or it would excuse the next for a month.
	l, applies := e.loss()
	if applies && e.changes.rows > 0 && !slices.ContainsFunc(v.unusual, isAboutDeletions) {
		next.Losses = latest(append(slices.Clone(next.Losses), l), rememberedLosses)
	}
	for name, declared := range e.in.Method.Columns {
		if sourceHash(declared) != 0 {
			next.Sources[nameHash(record.FoldName(name))] = sourceHash(declared)
		}
	}
	var inFile []uint32
	for _, c := range e.columns {
		name := nameHash(c.name)
		if !c.isLacking() {
			inFile = append(inFile, name)
		}
		if isSorted(c) || len(c.inFile) < minCorrelated && slices.Contains(e.past.Sorted, name) {
			next.Sorted = append(next.Sorted, name)
		}
		if isSteady(c, slices.Contains(e.past.Steady, name)) {
			next.Steady = append(next.Steady, name)
		}
	}
	if !e.in.Method.IsSnapshot() {
		next.Columns = latest(union(next.Columns, inFile), 2*maxColumns)
	}
	return next
}

func isAboutDeletions(f finding.Finding) bool {
	return f.Kind == finding.CutShort || f.Kind == finding.ManyDeletions
}
