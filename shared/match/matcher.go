package match

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"sluice/shared/dataset"
	"sluice/shared/ledger"
	"sluice/shared/match/index"
)

// cachedBytes is how much of the disk the indexes of other datasets may take when one more is opened.
const cachedBytes = 1 << 30

// Matcher answers requests, one at a time. It keeps each dataset's index until a run replaces it.
type Matcher struct {
	Datasets dataset.Reader
	// Dir takes the temporary files.
	Dir string

	// OnScan lets the matcher scan a table whose index cannot serve, and is told why. Without it, that is an error.
	OnScan func(reason error)
	// DefaultColumns are matched fuzzily in a dataset that has no steps. They need OnScan.
	DefaultColumns []string

	mu sync.Mutex
	// views are in the order of their last use.
	views []*view
}

// Match answers a request from the dataset as it stands.
func (m *Matcher) Match(ctx context.Context, request Request) (Response, error) {
	request.Limit = cmp.Or(request.Limit, DefaultLimit)
	if err := request.check(); err != nil {
		return Response{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	v, err := m.currentView(ctx, request.Dataset)
	if err != nil {
		return Response{}, err
	}
	answers, err := v.answer(ctx, request)
	if err != nil {
		return Response{}, err
	}
	response := Response{Answers: answers, Run: v.state.dataset.Run, Imported: v.state.dataset.Arrived}
	if v.isStored {
		response.Run = v.state.manifest.Run
	}
	return response, nil
}

// Close removes the temporary files.
func (m *Matcher) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, v := range m.views {
		v.close()
	}
	m.views = nil
}

// state is what the ledger says of a dataset at one time.
type state struct {
	dataset  ledger.Dataset
	manifest index.Manifest
	// writing is the run whose changes the table may hold and the index does not, if there is one.
	writing *ledger.Run
}

// loadState reads in the reverse of the order in which a run finishes, so that no run is missed.
func (m *Matcher) loadState(ctx context.Context, name string) (state, error) {
	active, err := m.Datasets.Ledger.ActiveRun(ctx, name)
	if err != nil {
		return state{}, err
	}
	stored, err := m.Datasets.Ledger.Dataset(ctx, name)
	if err != nil {
		return state{}, err
	}
	manifest, err := index.LoadManifest(ctx, m.Datasets.Store.Entries, name)
	if err != nil {
		return state{}, err
	}
	s := state{dataset: stored, manifest: manifest}
	if active == nil || active.After.TableID == "" {
		return s, nil
	}
	if active.Number > manifest.RunNumber {
		s.writing = active
	}
	if stored.Catalog == "" { // the first run has made the table
		s.dataset.State = active.After
	}
	return s, nil
}

func (s state) writingID() string {
	if s.writing == nil {
		return ""
	}
	return s.writing.ID
}

// sameAs reports whether a view of one state serves the other.
func (s state) sameAs(other state) bool {
	return s.manifest == other.manifest && s.writingID() == other.writingID() &&
		s.dataset.Catalog == other.dataset.Catalog && s.dataset.LastChange == other.dataset.LastChange
}

// currentView opens the view again only if the ledger shows a change.
func (m *Matcher) currentView(ctx context.Context, name string) (*view, error) {
	current, err := m.loadState(ctx, name)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(m.views, func(v *view) bool { return v.state.dataset.Name == name })
	v := &view{}
	if at >= 0 {
		v = m.views[at]
		m.views = slices.Delete(m.views, at, at+1)
	}
	if at < 0 || !v.state.sameAs(current) {
		m.evict()
		current, err = m.refresh(ctx, v, current)
	}
	if err != nil {
		v.close()
		return nil, err
	}
	v.state = current
	m.views = append(m.views, v)
	return v, nil
}

// refresh opens the view anew, and returns the state that it is of.
func (m *Matcher) refresh(ctx context.Context, v *view, current state) (state, error) {
	for {
		if err := v.describe(ctx, m, current); err != nil {
			return current, err
		}
		cause := v.openStored(ctx, m, current)
		if !errors.Is(cause, ErrNoIndex) {
			return current, cause
		}
		// A run may have replaced the index while it was being read.
		later, err := m.loadState(ctx, current.dataset.Name)
		switch {
		case err != nil:
			return current, err
		case !later.sameAs(current):
			current = later
		case m.OnScan == nil:
			return current, cause
		default:
			m.OnScan(cause)
			return current, v.openByScan(ctx, m, current)
		}
	}
}

func (m *Matcher) evict() {
	var total int64
	for _, v := range m.views {
		total += v.size()
	}
	for total > cachedBytes {
		total -= m.views[0].size()
		m.views[0].close()
		m.views = m.views[1:]
	}
}
