package notify

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"sluice/shared/finding"
	"sluice/shared/ledger"
)

// jsonPublisher writes what it is given.
type jsonPublisher struct{ encoder *json.Encoder }

func (p jsonPublisher) RunEnded(_ context.Context, run ledger.Summary) error {
	return p.encoder.Encode(run)
}
func (p jsonPublisher) Alert(_ context.Context, alert Alert) error { return p.encoder.Encode(alert) }

func TestNoAlertEventOrLogHasASensitiveValue(t *testing.T) {
	deleted := []finding.Finding{{Kind: finding.ManyDeletions, Message: "rows go", Examples: []finding.Example{{Key: "Planted1", Before: "iban=Planted1"}}}}
	changed := []finding.Finding{{Kind: finding.WatchedChange, Column: "IBAN", Examples: []finding.Example{{Key: "Planted1", Before: "Planted2", After: "Planted3"}}}}
	for _, run := range []ledger.Summary{
		{Status: ledger.Held, Findings: deleted, Error: "held:\n  " + finding.Describe(deleted)},
		{Status: ledger.Succeeded, ValuesChanged: changed, Warnings: []string{`the key "Planted1" is there twice`}},
		{Status: ledger.Failed, Error: `column "n": "Planted1" is not a number`},
	} {
		run.Job = "pay"
		run.Sensitive = []string{"iban"}
		run.SensitiveKey = true
		var told strings.Builder
		notifier := Notifier{Publisher: jsonPublisher{encoder: json.NewEncoder(&told)}, Log: slog.New(slog.NewJSONHandler(&told, nil))}
		notifier.RunEnded(t.Context(), run)
		if strings.Contains(told.String(), "Planted") || !strings.Contains(told.String(), `"cause"`) {
			t.Errorf("a %s run told:\n%s", run.Status, told.String())
		}
	}
}
