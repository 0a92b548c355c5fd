package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"sluice/internal/memstore"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
)

// feed is one sender's folder, with the rules and datasets that take its files.
type feed struct {
	// name is that of its kind, and of its folder.
	name     string
	key      keyType
	datasets []*dataset
	rules    []*rule
	// actions are those of its files, each as often as it is to be sent.
	actions []job.Action
	clocks  []clock

	// newFile makes a file of the feed, and send puts the next file or set of files on the server.
	newFile func(r *rand.Rand, path string, action job.Action) *file
	send    func(r *rand.Rand)
	// oneAtATime means that the sender has an order of its own, so that nothing else may write its files.
	oneAtATime bool
	// hasReadyFile and namesHaveDates describe its sets of parts.
	hasReadyFile, namesHaveDates bool
	// wholeWorkbook is the name with {sheet} in it, under which a workbook stalls, or is refused if it cannot be opened.
	wholeWorkbook *dataset

	// sent holds the whole files, oldest first.
	sent []*file
}

type feedKind struct {
	name string
	// weight is how often it is chosen.
	weight int
	// setUp changes a feed of single CSV files with text keys into this kind, and adds its datasets and rules.
	setUp func(*world, *rand.Rand, *feed)
	// events must be reached by this kind, besides those that requiredEvents asks of all.
	events []string
}

var (
	typedKeyEvents = []string{"delta imported", "0-byte file imported", "imported by hand"}
	partsEvents    = []string{
		"incomplete set listed", "second set imported", "written over in place", "two days waiting", "part never sent",
		"waiting parts raised an alert", "incomplete set superseded", "held: parts of two days", "corrected part imported",
	}
	readyFileEvents = append([]string{"ready file seen before the last part", "corrected part loaded with the others again"}, partsEvents...)

	feedKinds = []feedKind{
		{name: "plain", weight: 9, setUp: setUpPlain, events: []string{"one dataset took a file that another refused"}},
		{name: "number-key", weight: 2, setUp: setUpNumberKey, events: typedKeyEvents},
		{name: "date-key", weight: 2, setUp: setUpDateKey, events: typedKeyEvents},
		{name: "keyless", weight: 2, setUp: setUpKeyless, events: []string{"identical rows", "refused: deletions", "row rejected"}},
		{name: "expect-files", weight: 2, setUp: setUpExpectFiles, events: partsEvents},
		{name: "ready-file", weight: 3, setUp: setUpReadyFile, events: readyFileEvents},
		{name: "sheets", weight: 3, setUp: setUpSheets, events: []string{
			"one dataset took a file that another refused", "refused: garbled", "delta imported",
		}},
	}

	allActions = []job.Action{job.Replace, job.Upsert, job.Insert, job.Update, job.Delete}
)

// addFeeds gives the world one feed, or now and then two of different kinds.
func (w *world) addFeeds(r *rand.Rand) {
	var kinds []feedKind
	for _, kind := range feedKinds {
		if *onlyFeed == "" || *onlyFeed == kind.name {
			kinds = append(kinds, slices.Repeat([]feedKind{kind}, kind.weight)...)
		}
	}
	first := pick(r, kinds...)
	w.addFeed(r, first)
	second := pick(r, kinds...)
	if second.name != first.name && oneIn(r, 5) {
		w.addFeed(r, second)
	}
}

func (w *world) addFeed(r *rand.Rand, kind feedKind) {
	f := &feed{
		name:    kind.name,
		key:     textKey,
		clocks:  newClocks(r),
		actions: append([]job.Action{job.Replace, job.Replace, job.Upsert, job.Upsert}, allActions...),
	}
	f.newFile = func(r *rand.Rand, path string, action job.Action) *file {
		return newCSVFile(f, path, newContent(r, f.key, w.keyCount, action))
	}
	f.send = func(r *rand.Rand) { w.sendFiles(r, f) }
	kind.setUp(w, r, f)
	if w.keyCount == manyKeys && oneIn(r, 2) { // a low cap needs only one writer
		for _, d := range f.datasets {
			d.maxWriteUnits = 0
		}
	}
	w.feeds = append(w.feeds, f)
	w.datasets = append(w.datasets, f.datasets...)
}

func (f *feed) addDataset(r *rand.Rand, name string, actions ...job.Action) *dataset {
	d := &dataset{
		name:          name,
		feed:          f,
		table:         store.TableName{Name: ledger.Slug(name)},
		actions:       actions,
		maxRejects:    r.IntN(2),
		maxWriteUnits: pick(r, 0, 1, 1, 3),
		indexes:       pick(r, "", "", "", "", "", byCode, byCodeAndPrice, byCodeAndID),
		allowsUnusual: oneIn(r, 2),
		watchesPrice:  oneIn(r, 6),
		rows:          rows{},
	}
	f.datasets = append(f.datasets, d)
	return d
}

// addRules adds a rule for each of the dataset's actions. Only the one for snapshots declares the key's type.
func (f *feed) addRules(d *dataset) {
	for _, action := range d.actions {
		f.rules = append(f.rules, &rule{
			dataset:     d,
			action:      action,
			folder:      f.name,
			declaresKey: action == job.Replace,
		})
	}
}

// addExternalDataset adds a dataset in a table of the user's.
func (w *world) addExternalDataset(r *rand.Rand, f *feed, key record.Kind) {
	d := f.addDataset(r, f.name+"-external", job.Upsert)
	d.table.External = true
	d.indexes = ""
	memstore.AddExternal(w.store, store.TableInfo{Name: d.table.Name, Key: []store.Attribute{{Name: "id", Kind: key}}})
	f.addRules(d)
}

// setUpPlain has two datasets take the same files.
func setUpPlain(w *world, r *rand.Rand, f *feed) {
	d := f.addDataset(r, "main", allActions...)
	d.matches = oneIn(r, 2)
	f.addRules(d)
	if oneIn(r, 3) {
		f.addRules(f.addDataset(r, "side", job.Replace, job.Upsert))
	} else {
		w.addExternalDataset(r, f, record.String)
	}
}

func setUpNumberKey(w *world, r *rand.Rand, f *feed) {
	f.key = numberKey
	f.addRules(f.addDataset(r, f.name, allActions...))
	if oneIn(r, 2) {
		w.addExternalDataset(r, f, record.Number)
	}
}

func setUpDateKey(_ *world, r *rand.Rand, f *feed) {
	f.key = dateKey
	f.addRules(f.addDataset(r, f.name, allActions...))
}

func setUpKeyless(w *world, r *rand.Rand, f *feed) {
	f.key = noKey
	f.addRules(f.addDataset(r, f.name, job.Replace))
	// Without keys, two waiting snapshots may pass for parts of one.
	w.sendOneAtATime(r, f)
}

func setUpExpectFiles(w *world, r *rand.Rand, f *feed) {
	setUpParts(w, r, f)
	f.rules[0].combine = fmt.Sprintf(`{"expect_files": %d}`, w.partCount())
}

func setUpReadyFile(w *world, r *rand.Rand, f *feed) {
	f.hasReadyFile = true
	if oneIn(r, 2) { // only then can a single part be corrected afterwards
		w.onSuccess = stays
		w.onFailure = stays
	}
	setUpParts(w, r, f)
	f.rules[0].combine = fmt.Sprintf(`{"ready_file": %q}`, readyFileName)
}

func setUpParts(w *world, r *rand.Rand, f *feed) {
	d := f.addDataset(r, f.name, job.Replace)
	d.allowsUnusual = false // that would lift the hold on mixed parts too
	f.addRules(d)
	w.sendSets(r, f)
}

// setUpSheets makes a dataset of each worksheet.
func setUpSheets(w *world, r *rand.Rand, f *feed) {
	f.actions = []job.Action{job.Replace, job.Upsert}
	f.wholeWorkbook = f.addDataset(r, "book-{sheet}", f.actions...)
	f.addRules(f.wholeWorkbook)
	for _, sheet := range []string{"east", "west"} {
		d := f.addDataset(r, strings.ReplaceAll(f.wholeWorkbook.name, "{sheet}", sheet), f.actions...)
		d.sheet = sheet
		d.indexes = f.wholeWorkbook.indexes
		d.maxRejects = f.wholeWorkbook.maxRejects
		d.allowsUnusual = f.wholeWorkbook.allowsUnusual
		d.watchesPrice = f.wholeWorkbook.watchesPrice
	}
	f.newFile = func(r *rand.Rand, path string, action job.Action) *file {
		return w.newWorkbook(r, f, path, action)
	}
}

// ruleFor returns the rule that imports the file into the dataset.
func (f *feed) ruleFor(sent *file, d *dataset) *rule {
	return f.rules[slices.IndexFunc(f.rules, func(r *rule) bool { return r.feeds(sent, d) })]
}

// pathOf names a file for its action, which is how the rules tell files apart.
func (f *feed) pathOf(action job.Action, number int) string {
	extension := "csv"
	if f.wholeWorkbook != nil {
		extension = "xlsx"
	}
	return fmt.Sprintf("%s/%s-%d.%s", f.name, action, number, extension)
}

// isIdle reports whether all that was sent has an outcome, and that is recorded.
func (f *feed) isIdle() bool {
	for _, d := range f.datasets {
		waiting := slices.ContainsFunc(f.sent, func(sent *file) bool { return sent.isFor(d) && !sent.hasOutcome(d) })
		if waiting || d.active != nil || len(d.openHolds()) > 0 {
			return false
		}
	}
	return true
}
