//go:build !race

package e2e

import (
	"net/http/httptest"
	"testing"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
)

func TestOfAMillionRowsOnlyTheChangedAreWritten(t *testing.T) {
	skipIfShort(t, "imports a million rows twice")
	sim := dynamosim.New(dynamosim.Limits{})
	d := deploy(t, awstest.Simulated(sim))
	// DynamoDB's calls go past the emulator's front, which would keep them all.
	direct := httptest.NewServer(sim)
	defer direct.Close()
	// Each row is under 1 KB and the table has no index, so a write is one unit.
	load := func(name string, e testTable) (runs []string, writes float64) {
		command := d.importCommand(e.file(t, name), "replace")
		before := sim.Usage(*d.table("items"))
		command.Env = append(command.Env, "AWS_ENDPOINT_URL_DYNAMODB="+direct.URL)
		runs = d.runsOf(command)
		t.Logf("%s took %s of CPU", name, command.ProcessState.UserTime()+command.ProcessState.SystemTime())
		return runs, sim.Usage(*d.table("items")).WriteUnits - before.WriteUnits
	}

	today := newTestTable(1_000_000)
	runs, writes := load("today.csv", today)
	equal(t, "the first run", runs, []string{"today.csv succeeded +1000000 ~0 -0"})
	equal(t, "its writes", writes, 1_000_000)

	tomorrow := today.revised(1000)
	runs, writes = load("tomorrow.csv", tomorrow)
	equal(t, "the second run", runs, []string{"tomorrow.csv succeeded +1000 ~8000 -1000"})
	// The table can equal the file only if each changed row was written, which leaves no write for any other.
	equal(t, "its writes", writes, 10_000)
	equal(t, "the rows that differ from the file", d.differences(awstest.ConfigFor(direct.URL), tomorrow), 0)
}
