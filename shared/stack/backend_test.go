package stack

import (
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"sluice/internal/awstest"
	"sluice/internal/jobtest"
	"sluice/internal/sftptest"
	"sluice/shared/job"
	"sluice/shared/ledger"
)

func startAWS(t *testing.T) *awstest.Server {
	server := awstest.Start(t)
	for _, variable := range server.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return server
}

func TestOpenSaysWhyThereIsNoStack(t *testing.T) {
	server := startAWS(t)
	_, err := Open(t.Context(), "absent", Options{Region: "eu-west-1"})
	jobtest.WantSettingsError(t, err, "there is no stack absent in eu-west-1")
	_, err = Open(t.Context(), "a/b", Options{})
	jobtest.WantSettingsError(t, err, "cannot name a stack")
	_, err = Open(t.Context(), "s", Options{Profile: "absent"})
	jobtest.WantSettingsError(t, err, "absent")
	t.Setenv("AWS_REGION", "")
	t.Setenv("AWS_DEFAULT_REGION", "")
	_, err = Open(t.Context(), "s", Options{})
	jobtest.WantSettingsError(t, err, "--region")
	_, err = NewFunctions(t.Context(), server.Config, func(string) string { return "" }, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "SLUICE_STACK") {
		t.Errorf("functions without a stack: %v", err)
	}
}

func TestAnEmbeddedBackendNeedsNoAWSAndWaitsForNoDeadHolder(t *testing.T) {
	server, ctx := startAWS(t), t.Context()
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("a.csv", []byte("id\n1\n"), 0o600))
	options := Options{Profile: "would fail to load", Log: slog.New(slog.DiscardHandler)}
	backend, err := Embedded(ctx, "store", options)
	check(t, err)
	j := jobtest.OnBucket(t, "erp", `a\.csv`)
	j.Credentials = job.Credentials{Type: job.Local}
	check(t, backend.Jobs.Put(ctx, j, nil))
	dead, err := backend.Ledger.Holders().Join(ctx)
	check(t, err)
	lock, err := backend.Ledger.LockJob(ctx, dead, "erp", nil)
	check(t, err)
	dead.Lease.Stop()
	check(t, backend.Close())

	backend, err = Embedded(ctx, "store", options)
	check(t, err)
	defer backend.Close()
	alive, err := backend.Ledger.Holders().SeemsAlive(ctx, lock.State.Holder)
	if alive || err != nil {
		t.Errorf("the last process's holder lives on (error: %v)", err)
	}
	results, err := backend.Poller.Pass(ctx, "erp")
	if err != nil || len(results) != 1 || results[0].Status != ledger.Succeeded {
		t.Errorf("got %v (error: %v)", results, err)
	}
	_, err = backend.RunRemote(ctx, "erp")
	jobtest.WantSettingsError(t, err, "--stack")
	calls := server.Calls()
	if len(calls) > 0 {
		t.Errorf("AWS got the calls %v", calls)
	}
}

func TestHostKeysListsEveryKeyWithoutLoggingIn(t *testing.T) {
	server := sftptest.Start(t)
	var want []string
	for _, key := range server.HostKeys {
		want = append(want, ssh.FingerprintSHA256(key))
	}
	got, err := HostKeys(t.Context(), server.Credentials)
	if err != nil || strings.Join(got, " ") != strings.Join(want, " ") || server.LoginAttempts() > 0 {
		t.Errorf("got %v (error: %v) after %d logins, want %v", got, err, server.LoginAttempts(), want)
	}
	_, err = HostKeys(t.Context(), job.Credentials{Type: job.S3})
	jobtest.WantSettingsError(t, err, "only an SFTP server")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
