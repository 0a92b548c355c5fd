package stack

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"sluice/internal/awstest"
	"sluice/shared/fault"
	"sluice/shared/importer"
	"sluice/shared/job"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if !fault.IsSettings(err) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a settings error about %q", err, cause)
	}
}

func bucketJob(t *testing.T, name, regex string) *job.Job {
	t.Helper()
	j, err := job.Parse(name, fmt.Appendf(nil, `{"credentials": {"type": "s3", "bucket_name": "inbox"}, "import_rules": [
		{"dataset_name": "d", "import_methods": {"replace_method": {"file_match_regex": %q}}}]}`, regex))
	check(t, err)
	return j
}

func stackShelf(t *testing.T) (awsShelf, *awstest.Server) {
	server := awstest.Start(t)
	return deployment{config: server.Config, name: awstest.Unique("shelf")}.shelf(), server
}

func hasSecrets(t *testing.T, shelf Shelf, name string, want job.Secrets) {
	t.Helper()
	if got, err := shelf.Secrets(t.Context(), name); err != nil || got != want {
		t.Errorf("the secrets of %s have the password %q (error: %v), want %q", name, got.Password, err, want.Password)
	}
}

func TestBothShelvesKeepOneContract(t *testing.T) {
	onStack, _ := stackShelf(t)
	for kind, shelf := range map[string]Shelf{"stack": onStack, "folder": folderShelf{t.TempDir()}} {
		t.Run(kind, func(t *testing.T) {
			ctx, j := t.Context(), bucketJob(t, "erp.v2", `März {{2}}`)
			awkward := job.Secrets{Password: " 0123 \"#\\ <&> \u2028é😀\t", SSHKey: "line\nline\n", SSHKeyPassphrase: "null"}
			check(t, shelf.Put(ctx, j, nil))
			hasSecrets(t, shelf, j.Name, job.Secrets{})
			check(t, shelf.Put(ctx, j, &job.Secrets{Password: "first"}))
			check(t, shelf.Put(ctx, j, &awkward))
			check(t, shelf.Put(ctx, j, nil))
			hasSecrets(t, shelf, j.Name, awkward)
			if text, err := shelf.Text(ctx, j.Name); err != nil || string(text) != string(j.JSON()) {
				t.Errorf("got the job %s (error: %v)", text, err)
			}

			check(t, shelf.Remove(ctx, j.Name))
			for _, name := range []string{j.Name, "../work-bucket", ""} {
				if _, err := shelf.Text(ctx, name); !errors.Is(err, importer.ErrNoJob) || !errors.Is(shelf.Remove(ctx, name), importer.ErrNoJob) {
					t.Errorf("%q is not reported as no job: %v", name, err)
				}
				hasSecrets(t, shelf, name, job.Secrets{})
			}
			check(t, shelf.Put(ctx, j, &awkward))
			hasSecrets(t, shelf, j.Name, awkward)
			check(t, shelf.Put(ctx, j, &job.Secrets{}))
			hasSecrets(t, shelf, j.Name, job.Secrets{})

			const severalPages = 25
			for i := 1; i < severalPages; i++ {
				check(t, shelf.Put(ctx, bucketJob(t, fmt.Sprint("job", i), "a"), nil))
			}
			if texts, err := shelf.Texts(ctx); err != nil || len(texts) != severalPages || string(texts[j.Name]) != string(j.JSON()) {
				t.Errorf("got %d jobs (error: %v), want %d", len(texts), err, severalPages)
			}
			j.Name = "../escape"
			refused(t, shelf.Put(ctx, j, nil), "cannot name a job")
		})
	}
}

func TestAStackRefusesAJobThatItCannotHoldOrRun(t *testing.T) {
	shelf, server := stackShelf(t)
	refused(t, shelf.Put(t.Context(), bucketJob(t, "huge", strings.Repeat("a", largestJob)), &job.Secrets{Password: "p"}), "divide its rules")
	local := bucketJob(t, "local", "a")
	local.Credentials = job.Credentials{Type: job.Local}
	refused(t, shelf.Put(t.Context(), local, nil), "cannot read local folders")
	if calls := server.Calls(); len(calls) > 0 {
		t.Errorf("a refused job made the calls %v", calls)
	}
	check(t, shelf.Put(t.Context(), bucketJob(t, "large", strings.Repeat("a", largestJob-300)), nil))
}

func TestABinarySecretIsRead(t *testing.T) {
	shelf, _ := stackShelf(t)
	_, err := shelf.secrets.CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: shelf.secret("erp"), SecretBinary: []byte(`{"password": "p"}`)})
	check(t, err)
	hasSecrets(t, shelf, "erp", job.Secrets{Password: "p"})
}

func TestAJobIsPutAgainWhileItsOldSecretIsBeingDeleted(t *testing.T) {
	shelf, server := stackShelf(t)
	refusals := 3
	server.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if refusals--; refusals >= 0 {
			call.Refuse(w, http.StatusBadRequest, "InvalidRequestException")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	hasSecrets(t, shelf, "erp", job.Secrets{})
	check(t, shelf.Put(t.Context(), bucketJob(t, "erp", "a"), &job.Secrets{Password: "p"}))
	hasSecrets(t, shelf, "erp", job.Secrets{Password: "p"})
}

func TestOnlyTheOwnerCanReadAFolderShelf(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	check(t, folderShelf{dir}.Put(t.Context(), bucketJob(t, "erp", "a"), &job.Secrets{Password: "p"}))
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}
