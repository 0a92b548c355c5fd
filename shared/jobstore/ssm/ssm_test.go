package ssm

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"sluice/internal/awstest"
	"sluice/internal/jobtest"
	"sluice/internal/memstore"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) (Store, *awstest.Server) {
	server := awstest.Start(t)
	return New(server.Config, awstest.Unique("jobs"), memstore.New().Entries), server
}

func hasSecrets(t *testing.T, jobs jobstore.Store, name string, want job.Secrets) {
	t.Helper()
	got, err := jobs.Secrets(t.Context(), name)
	if err != nil || got != want {
		t.Errorf("the secrets of %s have the password %q (error: %v), want %q", name, got.Password, err, want.Password)
	}
}

func TestBothStoresKeepOneContract(t *testing.T) {
	onStack, _ := newStore(t)
	for kind, jobs := range map[string]jobstore.Store{"stack": onStack, "folder": jobstore.Folder{Dir: t.TempDir()}} {
		t.Run(kind, func(t *testing.T) {
			ctx, j := t.Context(), jobtest.OnBucket(t, "erp.v2", `März {{2}}`)
			awkward := job.Secrets{Password: " 0123 \"#\\ <&> \u2028é😀\t", SSHKey: "line\nline\n", SSHKeyPassphrase: "null"}
			check(t, jobs.Put(ctx, j, nil))
			hasSecrets(t, jobs, j.Name, job.Secrets{})
			check(t, jobs.Put(ctx, j, &job.Secrets{Password: "first"}))
			check(t, jobs.Put(ctx, j, &awkward))
			check(t, jobs.Put(ctx, j, nil))
			hasSecrets(t, jobs, j.Name, awkward)
			text, err := jobs.Text(ctx, j.Name)
			if err != nil || string(text) != string(j.JSON()) {
				t.Errorf("got the job %s (error: %v)", text, err)
			}

			check(t, jobstore.RemoveJob(ctx, jobs, j.Name))
			for _, name := range []string{j.Name, "../work-bucket", ""} {
				if _, err := jobs.Text(ctx, name); !errors.Is(err, jobstore.ErrNotFound) || !errors.Is(jobstore.RemoveJob(ctx, jobs, name), jobstore.ErrNotFound) {
					t.Errorf("%q is not reported as no job: %v", name, err)
				}
				hasSecrets(t, jobs, name, job.Secrets{})
			}
			check(t, jobs.Put(ctx, j, &awkward))
			hasSecrets(t, jobs, j.Name, awkward)
			check(t, jobs.Put(ctx, j, &job.Secrets{}))
			hasSecrets(t, jobs, j.Name, job.Secrets{})

			const severalPages = 25
			for i := 1; i < severalPages; i++ {
				check(t, jobs.Put(ctx, jobtest.OnBucket(t, fmt.Sprint("job", i), "a"), nil))
			}
			texts, err := jobs.Texts(ctx)
			if err != nil || len(texts) != severalPages || string(texts[j.Name]) != string(j.JSON()) {
				t.Errorf("got %d jobs (error: %v), want %d", len(texts), err, severalPages)
			}
			j.Name = "../escape"
			jobtest.WantSettingsError(t, jobs.Put(ctx, j, nil), "cannot name a job")
		})
	}
}

func TestAStackRefusesAJobThatItCannotHoldOrRun(t *testing.T) {
	jobs, server := newStore(t)
	huge := jobtest.OnBucket(t, "huge", "a")
	huge.Rules[0].Dataset = strings.Repeat("a", job.MaxFileSize)
	jobtest.WantSettingsError(t, jobs.Put(t.Context(), huge, &job.Secrets{Password: "p"}), "divide its rules")
	local := jobtest.OnBucket(t, "local", "a")
	local.Credentials = job.Credentials{Type: job.Local}
	jobtest.WantSettingsError(t, jobs.Put(t.Context(), local, nil), "cannot read local folders")
	calls := server.Calls()
	if len(calls) > 0 {
		t.Errorf("a refused job made the calls %v", calls)
	}
}

func TestALargeJobLeavesNoEntryBehindAndCannotBeAlteredInTheLedger(t *testing.T) {
	jobs, _ := newStore(t)
	ctx := t.Context()
	entries := func() (found []store.Entry) {
		for entry, err := range jobs.entries.List(ctx, textPartition, false) {
			check(t, err)
			found = append(found, entry)
		}
		return found
	}
	first := jobtest.OnBucket(t, "erp", strings.Repeat("a", largestParameter))
	second := jobtest.OnBucket(t, "erp", strings.Repeat("b", largestParameter))
	for _, j := range []*job.Job{first, first, jobtest.OnBucket(t, "erp", "small"), first, second} {
		check(t, jobs.Put(ctx, j, nil))
		texts, err := jobs.Texts(ctx)
		if err != nil || string(texts["erp"]) != string(j.JSON()) || len(entries()) != len(j.JSON())/largestParameter {
			t.Fatalf("got %.60s (error: %v), with %d entries", texts["erp"], err, len(entries()))
		}
	}
	text, err := jobs.textOf(ctx, "erp", referenceTo(first.JSON()))
	if err != nil || string(text) != string(second.JSON()) {
		t.Errorf("a reader that was overtaken got %.60s (error: %v)", text, err)
	}

	stored := entries()[0]
	altered := store.Entry{Partition: stored.Partition, Key: stored.Key, Version: "altered", Body: first.JSON()}
	check(t, jobs.entries.CompareAndSwap(ctx, altered, stored.Version))
	_, err = jobstore.Load(ctx, jobs, "erp")
	jobtest.WantSettingsError(t, err, "stored_in_ledger")
	check(t, jobstore.RemoveJob(ctx, jobs, "erp"))
	if len(entries()) > 0 {
		t.Error("the removed job has left an entry")
	}
}

func TestABinarySecretIsRead(t *testing.T) {
	jobs, _ := newStore(t)
	_, err := jobs.secrets.CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: jobs.secret("erp"), SecretBinary: []byte(`{"password": "p"}`)})
	check(t, err)
	hasSecrets(t, jobs, "erp", job.Secrets{Password: "p"})
}

func TestAJobIsPutAgainWhileItsOldSecretIsBeingDeleted(t *testing.T) {
	jobs, server := newStore(t)
	refusals := 3
	server.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Service == "secretsmanager" && refusals > 0 {
			refusals--
			call.Refuse(w, http.StatusBadRequest, "InvalidRequestException")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	hasSecrets(t, jobs, "erp", job.Secrets{})
	check(t, jobs.Put(t.Context(), jobtest.OnBucket(t, "erp", "a"), &job.Secrets{Password: "p"}))
	hasSecrets(t, jobs, "erp", job.Secrets{Password: "p"})
}

func TestRemovingManyJobsListsNoneAndKeepsASecretUntilItsLastUserGoes(t *testing.T) {
	jobs, server := newStore(t)
	ctx := t.Context()
	shared := job.Secrets{Password: "p"}
	names := []string{"a", "b", "c"}
	for _, name := range names {
		j := jobtest.OnBucket(t, name, "x")
		j.Credentials.SecretsFrom = "shared"
		check(t, jobs.Put(ctx, j, &shared))
	}
	texts, err := jobs.Texts(ctx)
	check(t, err)
	before := len(server.Calls())
	for _, name := range names {
		hasSecrets(t, jobs, "shared", shared)
		check(t, jobs.RemoveAmong(ctx, name, texts))
		delete(texts, name)
	}
	hasSecrets(t, jobs, "shared", job.Secrets{})
	for _, call := range server.Calls()[before:] {
		if call.Operation == "GetParametersByPath" {
			t.Fatal("the jobs were listed again")
		}
	}
}
