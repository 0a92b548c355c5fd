package e2e

import (
	"testing"
	"time"

	"sluice/shared/jobstore"
)

func TestTheScheduleTriggersEachJobOnceWhenItIsDue(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	daily := func(schedule string) {
		d.putJob("daily", d.inboxJob(suppliers(""), `"timezone": "Europe/Prague"`, `"schedule": "`+schedule+`"`), nil)
	}
	daily("0 7 * * *")
	d.putJob("paused", d.inboxJob(suppliers(""), `"schedule": "* * * * *"`, `"enabled": false`), nil)
	d.putParameter("/"+d.name+"/jobs/unscheduled", `{"credentials": {"type": "sftp", "host": "127.0.0.1", "username": "u"},
		"import_rules": [{`+suppliers("")+`}]}`)
	d.putParameter("/"+d.name+"/jobs/broken", `{"shedule": "* * * * *"}`)
	wantCalls := func(why, at string, want ...string) {
		t.Helper()
		equal(t, why, d.tick(must(time.Parse(time.DateTime, at))), want)
	}
	const due = `{"job":"daily"}`

	wantCalls("a minute early", "2024-03-29 05:59:00")
	wantCalls("at seven in Prague", "2024-03-29 06:00:00", due)
	wantCalls("a doubled tick", "2024-03-29 06:00:00")
	wantCalls("a late tick", "2024-03-29 05:58:00")
	wantCalls("at seven UTC", "2024-03-29 07:00:00")
	wantCalls("after missed ticks", "2024-03-30 06:20:00", due)
	wantCalls("the next minute", "2024-03-30 06:21:00")
	wantCalls("at seven in summer time", "2024-03-31 05:00:00", due)
	daily("30 7 * * *")
	wantCalls("at the changed time", "2024-03-31 05:30:00", due)
	d.wantOneAlert("job failing: broken", "shedule", d.command("job check broken"))

	d.put("full.csv", "id,name\n1,Rossum\n")
	equal(t, "the call's runs", outcomes(d.answer("poll", due).Runs), []string{"full.csv succeeded +1 ~0 -0"})
}

func TestTheScheduleContinuesPendingAndInterruptedWork(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	failWhileDenied := func(operation, event string) {
		t.Helper()
		defer d.deny(operation)()
		_, err := d.invoke("upload", event)
		wantContains(t, err, "AccessDenied")
	}
	wantContinued := func(call, outcome string) {
		t.Helper()
		equal(t, "the calls", d.tick(time.Now()), []string{call})
		equal(t, "the runs", outcomes(d.answer("poll", call).Runs), []string{outcome})
		equal(t, "the calls after that", d.tick(time.Now()), nil)
	}

	failWhileDenied("CreateTable", d.put("delta-1.csv", "id,name\n1,Pending\n"))
	wantContinued(`{"job":"suppliers"}`, "delta-1.csv succeeded +1 ~0 -0")

	failWhileDenied("BatchWriteItem", d.put("delta-2.csv", "id,name\n2,Interrupted\n"))
	wantContinued(`{"job":"suppliers"}`, "delta-2.csv succeeded +1 ~0 -0")

	failWhileDenied("BatchWriteItem", d.put("delta-3.csv", "id,name\n3,Orphaned\n"))
	check(t, jobstore.RemoveJob(t.Context(), d.backend.Jobs, "suppliers"))
	equal(t, "the calls for a run without its job", d.tick(time.Now()), []string{`{"resume":"suppliers"}`})
	equal(t, "the runs", outcomes(d.answer("poll", sample("poll-resume")).Runs), []string{"delta-3.csv succeeded +1 ~0 -0"})
	equal(t, "the table", d.names("suppliers"), map[string]string{"1": "Pending", "2": "Interrupted", "3": "Orphaned"})
}
