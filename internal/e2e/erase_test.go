package e2e

import (
	"testing"

	"sluice/internal/awstest"
	"sluice/shared/erase"
)

func TestTheOperatorsPolicyIsEnoughToPurgeAndDrop(t *testing.T) {
	t.Parallel()
	d := deploy(t, awstest.FullDynamoDB)
	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	d.uploaded(d.put("delta-1.csv", "id,name\n1,Ann\n"))
	eraser := erase.Eraser{Runner: d.backend.Runner, Jobs: d.backend.Jobs}
	equal(t, "the purged files", must(eraser.Purge(t.Context(), "suppliers")).Files, 1)
	equal(t, "the table", d.names("suppliers"), map[string]string{"1": "Ann"})
	check(t, d.backend.Jobs.Remove(t.Context(), "suppliers"))
	must(eraser.Drop(t.Context(), "suppliers"))
	equal(t, "the freshness", must(d.backend.Ledger.Freshness(t.Context(), "suppliers")).Run, "")
	equal(t, "the datasets", len(must(d.backend.Datasets().Names(t.Context()))), 0)
}
