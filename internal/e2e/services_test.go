package e2e

import (
	"fmt"
	"io"
	"testing"
	"time"

	"sluice/internal/sftptest"
	"sluice/shared/job"
	"sluice/shared/stack"
)

func TestUnwatchedUploadsSpareParameterStoreAndANewJobIsSeen(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("other", d.inboxJob(`"dataset_name": "other", "import_methods": {"replace_method": {"path": "other"}}`), nil)
	environment := d.environment("upload")
	warm := must(stack.NewFunctions(t.Context(), d.config("upload"), func(name string) string { return environment[name] }, io.Discard))
	upload := func(key string) []string {
		event := decode[stack.S3Event]([]byte(d.put(key, "id,name\n1,Row\n")))
		return outcomes(must(warm.Upload(t.Context(), event)).Runs)
	}
	for i := range 50 {
		equal(t, "the runs", upload(fmt.Sprintf("logs/%d.csv", i)), nil)
	}
	calls := 0
	for _, call := range d.aws.Calls() {
		if call.AccessKey == "upload" && call.Service == "ssm" {
			calls++
		}
	}
	if calls == 0 || calls > 5 {
		t.Errorf("50 events made %d calls of Parameter Store", calls)
	}

	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	equal(t, "the runs of a job stored just before", upload("full.csv"), []string{"full.csv succeeded +1 ~0 -0"})
}

func TestAFileWhoseEventIsLostIsImportedWithinTheHour(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	start := time.Now()
	equal(t, "the first tick's calls", d.tick(start), nil)
	d.put("full.csv", "id,name\n1,Row\n")
	equal(t, "the calls within the hour", d.tick(start.Add(59*time.Minute)), nil)
	equal(t, "the calls after it", d.tick(start.Add(time.Hour)), []string{`{"job":"suppliers"}`})
	equal(t, "the runs", d.poll("suppliers"), []string{"full.csv succeeded +1 ~0 -0"})
	equal(t, "the next tick's calls", d.tick(start.Add(61*time.Minute)), nil)
}

func TestAWrongPasswordIsTriedOnceUntilAPersonAsks(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	server := sftptest.Start(t, sftptest.Account("erp"))
	putOnServer(t, server, "full.csv", "id,name\n1,Row\n", time.Hour)
	text := jobText(server.Credentials, suppliers(""), `"schedule": "* * * * *"`)
	d.putJob("suppliers", text, &job.Secrets{Password: "last year's password"})
	_, err := d.invoke("poll", pollEvent("suppliers"))
	wantContains(t, err, "refused the login")
	attempts := server.LoginAttempts()

	equal(t, "the runs of Lambda's retry", d.poll("suppliers"), nil)
	for _, minutes := range []time.Duration{1, 2, 30} {
		equal(t, "the ticks' calls", d.tick(time.Now().Add(minutes*time.Minute)), nil)
	}
	equal(t, "the login attempts", server.LoginAttempts(), attempts)
	equal(t, "the alerts", len(d.takeAlerts()), 1)

	d.putJob("suppliers", text, &server.Secrets)
	equal(t, "the runs asked for", outcomes(summaries(must(d.backend.RunRemote(t.Context(), "suppliers")))), []string{"full.csv succeeded +1 ~0 -0"})
}

func TestNoFunctionAsksForMoreThanTheLeastMemory(t *testing.T) {
	tp := parseTemplate(t, projectFile("template.yaml"), "s", map[string]string{"MemorySize": "512"})
	var sizes []string
	for _, function := range functions {
		sizes = append(sizes, fmt.Sprint(tp.property(resourceOf(function), "MemorySize")))
	}
	equal(t, "the megabytes", sizes, []string{"256", "512", "512", "512"})
}
