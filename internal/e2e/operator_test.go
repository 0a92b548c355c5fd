package e2e

import (
	"errors"
	"net/http"
	"sync"
	"testing"

	"sluice/internal/awstest"
	"sluice/shared/inbox"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/run"
)

func TestARemoteRunReturnsItsRunsAndItsFaults(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	remotely := func(name string) ([]string, error) {
		results, err := d.backend.RunRemote(t.Context(), name)
		return outcomes(summaries(results)), err
	}
	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	d.uploaded(d.put("delta-1.csv", "id,name\n1,Earlier\n"))
	d.put("delta-2.csv", "id,name\n2,Rossum\n")
	d.put("delta-3.csv", "name\nNo key\n")
	equal(t, "the runs", must(remotely("suppliers")), []string{"delta-2.csv succeeded +1 ~0 -0", "delta-3.csv failed +0 ~0 -0"})
	equal(t, "the runs of nothing new", must(remotely("suppliers")), nil)

	d.put("delta-4.csv", "id,name\n4,Stuck\n")
	allow := d.deny("BatchWriteItem")
	runs, err := remotely("suppliers")
	allow()
	equal(t, "the runs under a fault", runs, []string{"delta-4.csv stalled +1 ~0 -0"})
	wantContains(t, err, d.name+"-poll", "allow dynamodb:BatchWriteItem")

	d.putJob("paused", d.inboxJob(suppliers(""), `"enabled": false`), nil)
	for name, want := range map[string]error{"paused": inbox.ErrPaused, "typo": jobstore.ErrNotFound} {
		if _, err := remotely(name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}

	invoked := 0
	d.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Service != "lambda" {
			next.ServeHTTP(w, r)
			return
		}
		invoked++
		call.Refuse(w, http.StatusInternalServerError, "ServiceException")
	})
	_, err = remotely("suppliers")
	wantContains(t, err, "ServiceException")
	equal(t, "the invocations that got no answer", invoked, 1)
}

func TestARemoteRunWaitsForAPassThatIsUnderWay(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	// The upload function is held in its first file until the poll function has found the job busy.
	held := make(chan struct{})
	answered := make(chan struct{})
	hold := sync.OnceFunc(func() {
		close(held)
		<-answered
	})
	answer := sync.OnceFunc(func() { close(answered) })
	d.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Operation == "PutObject" && call.AccessKey == "upload" {
			hold()
		}
		next.ServeHTTP(w, r)
		if call.Service == "lambda" {
			answer()
		}
	})
	var upload sync.WaitGroup
	defer upload.Wait()
	event := d.put("delta-1.csv", "id,name\n1,First\n")
	upload.Go(func() { must(d.invoke("upload", event)) })
	<-held
	d.put("delta-2.csv", "id,name\n2,Second\n")

	equal(t, "the runs", outcomes(summaries(must(d.backend.RunRemote(t.Context(), "suppliers")))),
		[]string{"delta-1.csv succeeded +1 ~0 -0", "delta-2.csv succeeded +1 ~0 -0"})
}

func TestTheOperatorsPolicyIsEnoughToRunAJobFromTheCommandLine(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("suppliers", d.inboxJob(suppliers("")+withResultActions), &job.Secrets{PGPPassphrase: "unused"})
	equal(t, "the jobs", len(must(d.backend.Jobs.Texts(t.Context()))), 1)
	d.put("full.csv", "id,name\n1,Old\n")
	d.put("delta-1.csv", "id,name\n1,New\n")
	d.put("delta-2.csv", "name\nNo key\n")
	must(d.backend.Poller.Pass(t.Context(), "suppliers"))
	d.put("delta-3.csv", "id,name\n1,Wrong\n")
	must(d.backend.Poller.Pass(t.Context(), "suppliers"))
	must(d.backend.Runner.Rollback(t.Context(), "suppliers", run.Options{}))
	equal(t, "the table", d.names("suppliers"), map[string]string{"1": "New"})
	check(t, jobstore.RemoveJob(t.Context(), d.backend.Jobs, "suppliers"))
}
