package e2e

import (
	"fmt"
	"testing"

	"sluice/internal/awstest"
	"sluice/shared/record"
	"sluice/shared/store"
)

// The writer cuts its batches to a tenth of a second's worth, which shows its cap without a clock.
func TestWritesAreCappedByTheRuleOrAtHalfAUsersTable(t *testing.T) {
	skipIfShort(t, "writes at a capped rate")
	t.Parallel()
	const exclusive = `, "table": {"name": "` + ownTable + `", "exclusive": true}`
	for name, c := range map[string]struct {
		settings string
		batch    int
	}{
		"a dataset":               {"", store.MaxBatch},
		"a capped dataset":        {`, "max_write_units": 50`, 5},
		"a user's table":          {exclusive, 10},
		"a user's table, higher":  {exclusive + `, "max_write_units": 180`, 18},
		"a table that others use": {`, "table": {"name": "` + ownTable + `"}`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			d := deploy(t, awstest.FullDynamoDB)
			d.aws.CreateTable(t, store.TableInfo{Name: ownTable, Key: []store.Attribute{{Name: "id", Kind: record.String}}, WriteCapacity: 200})
			d.putJob("feed", d.inboxJob(`"dataset_name": "items", "import_methods": {"update_method": {"id_keys": ["id"]}}`+c.settings), nil)
			for i, pass := range []func() []string{
				func() []string { return d.poll("feed") },
				func() []string { return d.runsOf(d.process(t.TempDir(), "run", "feed")) },
			} {
				file, text := fmt.Sprint(i, ".csv"), "id,name\n"
				for row := range 30 {
					text += fmt.Sprintf("k%d-%d,row\n", i, row)
				}
				d.put(file, text)
				equal(t, "the runs", pass(), []string{file + " succeeded +30 ~0 -0"})
				equal(t, "the largest batch", d.largestBatch(), c.batch)
			}
		})
	}
}
