package formattest

import (
	"os"
	"testing"

	"sluice/shared/fault"
	"sluice/shared/format"
)

// Opener opens a file's content as a document.
type Opener func(t testing.TB, content, tempDir string) (*format.Document, error)

// Sheets reads every sheet, and checks that no temporary file stays behind. A refusal on opening is the only result's error.
func (open Opener) Sheets(t testing.TB, content string) (sheets []format.Sheet, results []Result) {
	t.Helper()
	tempDir := t.TempDir()
	document, err := open(t, content, tempDir)
	if err == nil {
		sheets = document.Sheets
		for _, sheet := range sheets {
			results = append(results, Read(t, sheet))
		}
		Must(t, document.Close())
	} else {
		results = []Result{{Err: err}}
		if !fault.IsRefusal(err) {
			t.Errorf("the error is no refusal: %v", err)
		}
	}
	left, err := os.ReadDir(tempDir)
	Must(t, err)
	Equal(t, len(left), 0)
	return sheets, results
}

// First returns what the first sheet gives.
func (open Opener) First(t testing.TB, content string) Result {
	t.Helper()
	_, results := open.Sheets(t, content)
	return results[0]
}

// States returns each sheet's name, with "hidden" or "active" after it if it is.
func (open Opener) States(t testing.TB, content string) (states []string) {
	t.Helper()
	sheets, _ := open.Sheets(t, content)
	for _, sheet := range sheets {
		state := sheet.Name
		if sheet.Hidden {
			state += " hidden"
		}
		if sheet.Active {
			state += " active"
		}
		states = append(states, state)
	}
	return states
}

// WholeOrRefused cuts content at every step'th byte. Each cut must be refused, or have lost nothing.
func (open Opener) WholeOrRefused(t testing.TB, content string, step int) {
	t.Helper()
	whole := open.First(t, content)
	Must(t, whole.Err)
	for end := 0; end < len(content); end += step {
		cut := open.First(t, content[:end])
		if cut.Err == nil {
			Equal(t, cut.Rows, whole.Rows)
		}
	}
}

// Fuzz checks that any content is refused, or gives rows in order and in UTF-8.
func (open Opener) Fuzz(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) { open.Sheets(t, content) })
}
