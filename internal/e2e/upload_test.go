package e2e

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sluice/shared/ledger"
	"sluice/shared/store"
)

func TestAnUploadIsImportedFromEitherEventShape(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	// Only the right reading of the key matches.
	d.putJob("march", d.inboxJob(`"dataset_name": "march", "import_methods": {
		"update_method": {"path": "drop", "file_match_regex": "März a\\+b\\.csv", "id_keys": ["id"]}}`+withResultActions), nil)
	const key = "drop/März a+b.csv"
	for i, event := range []string{
		sample("upload-eventbridge", "example-inbox", d.inbox),
		sample("upload-eventbridge", "example-inbox", d.inbox, key, url.QueryEscape(key)),
		sample("upload-notification", "example-inbox", d.inbox),
	} {
		d.put(key, fmt.Sprintf("id,name\n%d,Row\n", i))
		equal(t, "the runs", d.uploaded(event), []string{key + " succeeded +1 ~0 -0"})
	}
	equal(t, "the table", d.names("march"), map[string]string{"0": "Row", "1": "Row", "2": "Row"})

	d.put(key, "id,name\n9,Row\n")
	for _, event := range []string{sample("upload-test"), sample("upload-eventbridge"), d.put("drop/", "")} {
		equal(t, "the runs of another event", d.uploaded(event), nil)
	}
	_, err := d.invoke("upload", sample("schedule"))
	wantContains(t, err, "names no object")
}

func TestRepeatedLateAndMisorderedEventsAreHarmless(t *testing.T) {
	t.Parallel()
	for name, actions := range map[string]string{"files stay": "", "files are deleted or moved": withResultActions} {
		t.Run(name, func(t *testing.T) {
			d := deploy(t)
			d.putJob("suppliers", d.inboxJob(suppliers("")+actions), nil)
			first := d.put("delta-1.csv", "id,name\n1,Old\n2,Kept\n")
			second := d.put("delta-2.csv", "id,name\n1,New\n")
			equal(t, "the later event's runs", d.uploaded(second), []string{"delta-1.csv succeeded +2 ~0 -0", "delta-2.csv succeeded +0 ~1 -0"})
			equal(t, "a bad file's runs", d.uploaded(d.put("delta-3.csv", "name\nNo key\n")), []string{"delta-3.csv failed +0 ~0 -0"})
			moved := sample("upload-eventbridge", "example-inbox", d.inbox, "drop/März a+b.csv", "failed/delta-3.csv")
			for _, event := range []string{first, second, moved, first} {
				equal(t, "a late event's runs", d.uploaded(event), nil)
			}
			equal(t, "the table", d.names("suppliers"), map[string]string{"1": "New", "2": "Kept"})
		})
	}
}

func TestTwentyDeltasWithDoubledEventsAtOnceAreEachAppliedOnce(t *testing.T) {
	skipIfShort(t, "makes forty calls at once")
	t.Parallel()
	d := deploy(t)
	d.putJob("suppliers", d.inboxJob(suppliers("")+withResultActions), nil)
	var events, want []string
	rows := map[string]string{"last": "v19"}
	for i := range 20 {
		name := fmt.Sprintf("delta-%02d.csv", i)
		event := d.put(name, fmt.Sprintf("id,name\nk%d,v%[1]d\nlast,v%[1]d\n", i))
		events = append(events, event, event)
		want = append(want, name+" succeeded +1 ~1 -0")
		rows[fmt.Sprint("k", i)] = fmt.Sprint("v", i)
	}
	want[0] = "delta-00.csv succeeded +2 ~0 -0"

	var calls sync.WaitGroup
	for _, event := range slices.Backward(events) {
		calls.Go(func() {
			_, err := d.invoke("upload", event)
			// On a busy machine the emulator may answer too late. Lambda would deliver the event again.
			if err != nil && strings.Contains(err.Error(), store.ErrUnanswered.Error()) {
				_, err = d.invoke("upload", event)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	for _, event := range d.tick(time.Now()) {
		d.answer("poll", event)
	}

	var runs []ledger.Summary
	for run, err := range d.backend.Ledger.Runs(t.Context(), "suppliers") {
		runs = slices.Insert(runs, 0, must(run, err).Summary)
	}
	equal(t, "the runs", outcomes(runs), want)
	equal(t, "the table", d.names("suppliers"), rows)
	equal(t, "the files left", d.keysIn(d.inbox), nil)
}
