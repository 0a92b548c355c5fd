package inbox

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"sluice/shared/fault"
	"sluice/shared/filename"
	"sluice/shared/finding"
	"sluice/shared/job"
	"sluice/shared/ledger"
)

// decision is what a pass is to import.
type decision struct {
	// queues are in order of dataset.
	queues []queue
	// lookAgain is when the files that are still being written will have settled. It is zero if there are none.
	lookAgain time.Time
	// waiting are the files that lack a part or a sidecar.
	waiting []pendingImport
}

// queue is one dataset's imports, in the order in which to make them. The datasets of a workbook's sheets share a queue.
type queue struct {
	dataset string
	imports []pendingImport
}

// pendingImport is a run that a pass has to make.
type pendingImport struct {
	method  *ruleMethod
	dataset string
	// files has several members only under combine. The last is the newest.
	files []*file
	// previous are the files of the next older snapshot, if that is waiting too.
	previous []*file
	// findings are the doubts whether the files are one snapshot, and waitsFor says what they lack.
	findings []finding.Finding
	waitsFor string
	// position is the files' place in the dataset's order.
	position ledger.Position
	// readyAt is when the files will have settled. It is zero if they have.
	readyAt time.Time
	// refusal is set if the files can be refused unread, and blocked if the settings stop the queue here.
	refusal, blocked error
}

func (p pendingImport) newest() *file { return p.files[len(p.files)-1] }

// lastPending returns the file by whose record to tell whether the import has been made meanwhile.
func (p pendingImport) lastPending() *file {
	for _, f := range slices.Backward(p.files) {
		if f.isPending(p.method) {
			return f
		}
	}
	return p.newest()
}

// positionOf gives a set of parts the time of its newest, and the name of its first, so that the number of parts does not matter.
func positionOf(p pendingImport) ledger.Position {
	position := p.method.positionOf(p.newest())
	for _, f := range p.files {
		position.Listed = later(position.Listed, f.record.Listed)
		if !p.method.method.IsReadyFile(f.remote.Path) && filename.Compare(f.remote.Path, position.Name) < 0 {
			position.Name = f.remote.Path
		}
	}
	return position
}

// decide says what to import and in which order. It is a pure function of the files, their records and the time.
func decide(files []*file, settling settling) decision {
	var d decision
	byDataset := map[string][]pendingImport{}
	imports, sets := groupFiles(files)
	for _, set := range sets {
		complete, incomplete := splitIntoSets(set)
		for _, p := range slices.Concat(complete, incomplete) {
			imports = append(imports, withinLimits(p)...)
		}
	}
	for _, p := range imports {
		p.position = positionOf(p)
		p.blocked = checkSettings(p)
		for _, f := range p.files {
			p.readyAt = later(p.readyAt, settling.readyAt(f, p.method))
			if f.isPending(p.method) {
				p.waitsFor = cmp.Or(p.waitsFor, missingSidecar(f, p.method.method))
			}
		}
		if p.waitsFor != "" {
			d.waiting = append(d.waiting, p)
			continue
		}
		d.lookAgain = later(d.lookAgain, p.readyAt)
		byDataset[p.dataset] = append(byDataset[p.dataset], p)
	}
	for _, dataset := range slices.Sorted(maps.Keys(byDataset)) {
		d.queues = append(d.queues, queue{dataset: dataset, imports: order(byDataset[dataset])})
	}
	return d
}

// groupFiles returns an import for each file that a method has yet to take by itself,
// and for each method with combine and each of its datasets, all the files that are there.
func groupFiles(files []*file) (singles, sets []pendingImport) {
	type setKey struct {
		method  *ruleMethod
		dataset string
	}
	setIndex := map[setKey]int{}
	for _, f := range files {
		for _, m := range f.methods {
			p := pendingImport{method: m, dataset: m.datasetOf(f), files: []*file{f}}
			if m.method.Combine == (job.Combine{}) {
				if f.isPending(m) {
					singles = append(singles, p)
				}
				continue
			}
			key := setKey{method: m, dataset: p.dataset}
			at, known := setIndex[key]
			if known {
				sets[at].files = append(sets[at].files, f)
			} else {
				setIndex[key] = len(sets)
				sets = append(sets, p)
			}
		}
	}
	return singles, sets
}

// order puts the snapshots first, from the newest back so that only one is loaded, and then the deltas from the oldest on.
func order(imports []pendingImport) []pendingImport {
	by := imports[0].method.order
	for i := range imports {
		if by.CanPlace(imports[i].position.Name) {
			continue
		}
		for _, other := range imports {
			imports[i].position = by.PlaceByTime(imports[i].position, other.position)
		}
	}
	slices.SortStableFunc(imports, func(a, b pendingImport) int { return by.Compare(a.position, b.position) })
	var snapshots, deltas []pendingImport
	for _, p := range beforeUnsettled(imports) {
		if !p.method.method.IsSnapshot() {
			deltas = append(deltas, p)
			continue
		}
		last := len(snapshots) - 1
		if last >= 0 && snapshots[last].method == p.method && p.method.method.Action == job.Replace {
			p.previous = snapshots[last].files
		}
		snapshots = append(snapshots, p)
	}
	slices.Reverse(snapshots)
	return slices.Concat(snapshots, deltas)
}

// beforeUnsettled returns the sorted imports that no file that is still being written holds back.
func beforeUnsettled(imports []pendingImport) []pendingImport {
	free := imports
	for _, growing := range imports {
		if growing.readyAt.IsZero() {
			continue
		}
		// A file's time moves on while it is written. Its place in the queue is where it began.
		began := growing.position
		began.Modified = growing.newest().record.FirstModified
		heldBack := slices.IndexFunc(free, func(p pendingImport) bool { return !p.readyAt.IsZero() || p.method.order.IsNewer(p.position, began) })
		if heldBack >= 0 {
			free = free[:heldBack]
		}
	}
	return free
}

// A run's entry in the ledger lists its files, so their number and their names are limited.
const (
	maxParts     = 500
	maxNameBytes = 100 << 10
)

// withinLimits returns the set as it is or, if it is too large, as refusals that each fit in a run.
func withinLimits(set pendingImport) []pendingImport {
	longest := 1
	total := 0
	for _, f := range set.files {
		quoted, _ := json.Marshal(f.remote.Path) // a string can always be encoded
		longest = max(longest, len(quoted))
		total += len(quoted)
	}
	if len(set.files) <= maxParts && total <= maxNameBytes {
		return []pendingImport{set}
	}
	set.refusal = fault.Refusalf("the snapshot has %d parts with %d KB of names, and the limits are %d parts and %d KB; send fewer and larger parts",
		len(set.files), total>>10, maxParts, maxNameBytes>>10)
	var refusals []pendingImport
	for files := range slices.Chunk(set.files, min(maxParts, maxNameBytes/longest)) {
		set.files = files
		refusals = append(refusals, set)
	}
	return refusals
}

// checkSettings returns the fault of a job that cannot make the import.
func checkSettings(p pendingImport) error {
	own := p.method.method
	for _, f := range p.files {
		for _, other := range f.methods {
			// Either guess could wipe or miss rows.
			sameRule := other != p.method && other.rule == p.method.rule
			if sameRule && !other.method.IsReadyFile(f.remote.Path) && !own.IsReadyFile(f.remote.Path) {
				return fault.Settingsf("both %s and %s take %s, so it and the files after it wait; "+
					"give the methods each a file_match_regex or a path that tells their files apart", own.Name(), other.method.Name(), f.remote.Path)
			}
		}
	}
	return nil
}
