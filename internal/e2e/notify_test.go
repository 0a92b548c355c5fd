package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"sluice/internal/awstest"
	"sluice/internal/sftptest"
	"sluice/shared/job"
	"sluice/shared/ledger"
)

func (d *deployed) command(arguments string) string {
	return fmt.Sprintf("\n    sluice --stack %s --region %s %s\n", d.name, awstest.Region, arguments)
}

func (d *deployed) wantOneAlert(words ...string) {
	d.t.Helper()
	alerts := d.takeAlerts()
	if len(alerts) != 1 {
		d.t.Errorf("want one alert about %q, got %q", words[0], alerts)
		return
	}
	wantContains(d.t, alerts[0], words...)
}

// failTwice shows that a lasting fault is a function error each time.
func (d *deployed) failTwice(name, cause string) {
	d.t.Helper()
	for range 2 {
		_, err := d.invoke("poll", pollEvent(name))
		wantContains(d.t, err, cause)
	}
}

func TestEachProblemAlertsOnceWithItsNextCommand(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	server := sftptest.Start(t)
	rule := suppliers(`"settle_seconds": 0`) + `, "expect_every": "2h"`
	storeJob := func(place job.Credentials, secrets job.Secrets) {
		d.putJob("erp", jobText(place, rule), &secrets)
		check(t, d.backend.Ledger.JobChanged(t.Context(), "erp"))
	}

	storeJob(server.Credentials, job.Secrets{Password: "not-the-password"})
	_, err := d.invoke("poll", pollEvent("erp"))
	wantContains(t, err, "unable to authenticate")
	equal(t, "Lambda's retry, which must not try the password again", d.poll("erp"), nil)
	d.wantOneAlert("job failing: erp", "check username, and password", d.command("job check erp"))

	storeJob(server.Credentials, server.Secrets)
	putOnServer(t, server, "delta-1.csv", "number,name\n1,Rossum\n", time.Hour)
	d.poll("erp")
	d.poll("erp")
	d.wantOneAlert("file refused: suppliers", "File: delta-1.csv", "id_keys", d.command("show suppliers-1"), d.command("retry suppliers-1"))

	putOnServer(t, server, "delta-2.csv", "id,name\n1,Rossum\n", time.Minute)
	allow := d.deny("BatchWriteItem")
	d.failTwice("erp", "allow dynamodb:BatchWriteItem")
	d.wantOneAlert("run stalled: suppliers", "allow dynamodb:BatchWriteItem", d.command("resume suppliers"), d.command("abandon suppliers"))
	allow()
	must(d.backend.Runner.Resume(t.Context(), "suppliers"))
	equal(t, "after the alert's command", d.names("suppliers"), map[string]string{"1": "Rossum"})
	d.poll("erp")

	d.tick(time.Now().Add(time.Hour))
	equal(t, "alerts before the deadline", d.takeAlerts(), nil)
	d.tick(time.Now().Add(3 * time.Hour))
	d.tick(time.Now().Add(4 * time.Hour))
	d.wantOneAlert("file overdue: suppliers", "expect_every", d.command("job check erp"))

	impostor := server.Credentials
	impostor.HostKey = "SHA256:" + strings.Repeat("A", 43)
	storeJob(impostor, server.Secrets)
	d.failTwice("erp", "No credential was sent")
	d.wantOneAlert("job failing: erp", "SHA256:", d.command("job check erp"))
}

// Every test looks for secrets in logs, answers, errors, records, events and alerts. This one gives them the most chances.
func TestBadSecretsAreNotQuoted(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	server := sftptest.Start(t)
	d.putJob("erp", jobText(server.Credentials, suppliers("")), &job.Secrets{Password: "first-password"})
	d.watchForSecrets("hunter2-hunter2")
	for text, cause := range map[string]string{
		`{"password": "hunter2-hunter2"}`:                                 "unable to authenticate",
		`{"ssh_key": "hunter2-hunter2"}`:                                  "ssh_key",
		`{"password": ["hunter2-hunter2"]}`:                               "secrets",
		`{"password": "hunter2-hunter2`:                                   "secrets",
		`{"hunter2-hunter2": "x", "ssh_key_passphrase": hunter2-hunter2}`: "secrets",
		`hunter2-hunter2`:                                                 "secrets",
	} {
		must(secretsmanager.NewFromConfig(d.aws.Config).PutSecretValue(t.Context(),
			&secretsmanager.PutSecretValueInput{SecretId: new(d.name + "/jobs/erp"), SecretString: &text}))
		check(t, d.backend.Ledger.JobChanged(t.Context(), "erp"))
		_, err := d.invoke("poll", pollEvent("erp"))
		wantContains(t, err, cause)
		d.wantOneAlert("job failing", cause)
	}
}

// metricsLine is what CloudWatch reads of a log line.
type metricsLine struct {
	AWS struct {
		Timestamp         int64
		CloudWatchMetrics []struct {
			Namespace  string
			Dimensions [][]string
			Metrics    []struct{ Name string }
		}
	} `json:"_aws"`
}

func TestEachRunGivesAnEventMetricsAndALogLine(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("erp", d.inboxJob(suppliers(`"max_rejects": 1`)), nil)
	d.put("delta-1.csv", "id,name\n1,Rossum\n2,Acme\n,No key\n")
	d.uploaded(d.put("delta-2.csv", "name\nNo key\n"))

	var runs []ledger.Summary
	for _, body := range d.takeBodies("PutEvents") {
		entry := decode[struct {
			Entries []struct{ Source, DetailType, Detail string }
		}](body).Entries[0]
		wantContains(t, entry.Source+"/"+entry.DetailType+entry.Detail, "sluice/Run Finished{", `"stack":"`+d.name+`"`, `"job":"erp"`, `"dataset":"suppliers"`)
		runs = append(runs, decode[ledger.Summary]([]byte(entry.Detail)))
	}
	equal(t, "the events", outcomes(runs), []string{"delta-1.csv succeeded +2 ~0 -0", "delta-2.csv failed +0 ~0 -0"})

	logged := func(message, run string) (found []byte) {
		check(t, eventually(func() error {
			for line := range strings.Lines(d.logs.String()) {
				if strings.Contains(line, `"msg":"`+message+`"`) && strings.Contains(line, `"job":"erp","dataset":"suppliers","run":"`+run+`"`) {
					found = []byte(line)
					return nil
				}
			}
			return errors.New("no line " + message)
		}))
		return found
	}
	equal(t, "the logged status", decode[struct{ Status string }](logged("run ended", "suppliers-1")).Status, "succeeded")
	wantContains(t, string(logged("metrics", "suppliers-2")), `"Runs":1,"FailedRuns":1,`)
	line := logged("metrics", "suppliers-1")
	wantContains(t, string(line), `"Stack":"`+d.name+`"`, `"Runs":1,"FailedRuns":0,"Rows":3,"Changes":2,"Rejects":1,"WriteUnits":`)
	header := decode[metricsLine](line).AWS
	equal(t, "the timestamp is recent, in milliseconds", time.Since(time.UnixMilli(header.Timestamp)).Abs() < time.Hour, true)
	equal(t, "the dimensions", header.CloudWatchMetrics[0].Dimensions, [][]string{{"Stack"}})
	equal(t, "the number of metrics", len(header.CloudWatchMetrics[0].Metrics), 8)
	for _, metric := range header.CloudWatchMetrics[0].Metrics {
		wantContains(t, string(line), `"`+metric.Name+`":`)
		wantContains(t, projectFile("infra/dashboard.yaml"), fmt.Sprintf(`[%q, %q, "Stack"`, header.CloudWatchMetrics[0].Namespace, metric.Name))
	}
}

func TestAnImportGoesOnWhenEventsAndAlertsGetNoAnswer(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch call.Operation {
		case "Publish":
			<-r.Context().Done()
		case "PutEvents":
			call.Refuse(w, http.StatusBadRequest, "AccessDeniedException")
		default:
			next.ServeHTTP(w, r)
		}
	})
	d.putJob("erp", d.inboxJob(suppliers("")+withResultActions), nil)
	d.put("delta-1.csv", "name\nNo key\n")
	equal(t, "the runs", d.uploaded(d.put("delta-2.csv", "id,name\n1,Rossum\n")), []string{"delta-1.csv failed +0 ~0 -0", "delta-2.csv succeeded +1 ~0 -0"})
	equal(t, "the files", d.keysIn(d.inbox), []string{"failed/delta-1.csv"})
}
