package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sluice/internal/sftptest"
	"sluice/shared/job"
)

// checkout is a working directory with a folder of jobs, in which the operator runs the command line.
type checkout struct {
	stack *deployed
	dir   string
}

func newCheckout(d *deployed) checkout {
	dir := d.t.TempDir()
	check(d.t, os.Mkdir(filepath.Join(dir, "jobs"), 0o755))
	return checkout{stack: d, dir: dir}
}

func (c checkout) write(name, text string) {
	check(c.stack.t, os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o600))
}

func (c checkout) sluice(arguments ...string) string {
	c.stack.t.Helper()
	printed, err := c.stack.process(c.dir, arguments...).Output()
	check(c.stack.t, err)
	return string(printed)
}

func TestAJobOfAHundredRulesIsAppliedAndRuns(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	c := newCheckout(d)
	var rules []string
	for i := range 100 {
		rule := suppliers(`"path": "${ENV}/suppliers"`) + withResultActions
		rules = append(rules, strings.ReplaceAll(rule, "suppliers", fmt.Sprint("feed", i)))
	}
	c.write("jobs/large.json", d.inboxJob(strings.Join(rules, "}, {")))
	wantContains(t, c.sluice("job", "apply", "jobs", "--var", "ENV=dev"), `"action":"add"`)
	wantContains(t, c.sluice("job", "apply", "jobs", "--var", "ENV=prod"), `"action":"update"`)
	d.takeBodies("PutParameter")
	wantContains(t, c.sluice("job", "apply", "jobs", "--var", "ENV=prod"), `"action":"keep"`)
	equal(t, "the writes for an unchanged job", len(d.takeBodies("PutParameter")), 0)

	d.uploaded(d.put("prod/feed99/delta-1.csv", "id,name\n1,Rossum\n"))
	equal(t, "the table", d.names("feed99"), map[string]string{"1": "Rossum"})
	d.tick(time.Now())
	equal(t, "the alerts", d.takeAlerts(), nil)
	c.sluice("job", "rm", "large")
}

func TestASharedSecretStaysUntilItsLastJobIsRemoved(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	c := newCheckout(d)
	server := sftptest.Start(t)
	d.watchForSecrets(server.Secrets.Password, server.Secrets.SSHKey)
	sharing := server.Credentials
	sharing.SecretsFrom = "erp"
	c.write("secrets.json", fmt.Sprintf(`{"password": %q, "ssh_key": %q}`, server.Secrets.Password, server.Secrets.SSHKey))
	c.write("jobs/erp.json", jobText(server.Credentials, suppliers(`"path": "other"`)))
	c.write("jobs/second.json", jobText(sharing, suppliers(`"settle_seconds": 0`)))
	c.sluice("job", "put", "jobs/erp.json", "--secrets", "secrets.json")
	c.sluice("job", "apply", "jobs")
	if d.process(c.dir, "job", "put", "jobs/second.json", "--secrets", "secrets.json").Run() == nil {
		t.Error("one job has replaced the secrets of another")
	}

	check(t, os.Remove(filepath.Join(c.dir, "jobs/erp.json")))
	wantContains(t, c.sluice("job", "apply", "jobs", "--prune"), `{"job":"erp","action":"remove"}`)
	putOnServer(t, server, "delta-1.csv", "id,name\n1,Rossum\n", time.Hour)
	d.poll("second")
	equal(t, "the table", d.names("suppliers"), map[string]string{"1": "Rossum"})
	wantContains(t, c.sluice("job", "check", "jobs/second.json"), "delta-1.csv")

	c.sluice("job", "put", "jobs/second.json", "--secrets", "secrets.json")
	c.sluice("job", "rm", "second")
	equal(t, "the secret is gone", must(d.backend.Jobs.Secrets(t.Context(), "erp")) == job.Secrets{}, true)
}

// takeAttributes returns the message attributes of each alert since it was last asked.
func (d *deployed) takeAttributes() (alerts []map[string]string) {
	for _, body := range d.takeBodies("Publish") {
		form := must(url.ParseQuery(string(body)))
		attributes := map[string]string{}
		for field := range form {
			entry, isName := strings.CutSuffix(field, ".Name")
			if isName {
				attributes[form.Get(field)] = form.Get(entry + ".Value.StringValue")
			}
		}
		alerts = append(alerts, attributes)
	}
	return alerts
}

func TestAlertsCarryTheJobsOwner(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	c := newCheckout(d)
	c.write("jobs/erp.json", d.inboxJob(suppliers("")+`, "expect_every": "2h"`, `"owner": "payables"`))
	c.sluice("job", "apply", "jobs")
	d.uploaded(d.put("delta-1.csv", "name\nNo key\n"))
	d.tick(time.Now().Add(3 * time.Hour))
	equal(t, "the attributes", d.takeAttributes(), []map[string]string{
		{"kind": "file refused", "owner": "payables", "job": "erp", "dataset": "suppliers"},
		{"kind": "file overdue", "owner": "payables", "job": "erp", "dataset": "suppliers"},
	})
	d.uploaded(d.put("delta-2.csv", "name\nStill no key\n"))
	d.wantOneAlert("Job: erp\nOwner: payables\n")

	d.putParameter("/"+d.name+"/jobs/erp", "not a job")
	d.tick(time.Now())
	equal(t, "the attributes without a readable job", d.takeAttributes(), []map[string]string{{"kind": "job failing", "job": "erp"}})
}
