package sftp

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"

	"sluice/internal/sftptest"
	"sluice/internal/sourcetest"
	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/source"
)

var must = sourcetest.Must

func dial(t testing.TB, server *sftptest.Server) *Source {
	t.Helper()
	s, err := Dial(t.Context(), server.Credentials, server.Secrets)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("error %v; want one with %q", err, part)
		}
	}
}

func TestContract(t *testing.T) {
	sourcetest.Run(t, func(t *testing.T) (source.Source, sourcetest.Storage) {
		server := sftptest.Start(t)
		return dial(t, server), sourcetest.Folder(server.Root)
	})
}

func TestAbsolutePaths(t *testing.T) {
	open, confined := sftptest.Start(t), sftptest.Start(t, sftptest.Chroot())
	for top, server := range map[string]*sftptest.Server{open.Root: open, "": confined} {
		s, folder := dial(t, server), sourcetest.Folder(server.Root)
		folder.Put(t, "in/a.csv", "a")
		sourcetest.WantListed(t, s, top+"/*/*.csv", top+"/in/a.csv")
		must(t, s.Move(t.Context(), sourcetest.Only(t, s, top+"/in"), top+"/done/2024"))
		sourcetest.WantFiles(t, folder, sourcetest.Files{"done/2024/a.csv": "a"})
	}
}

func TestListingReadsOnlyTheFoldersThatItNeeds(t *testing.T) {
	var mu sync.Mutex
	var asked []string
	server := sftptest.Start(t, sftptest.Before(func(r sftptest.Request) error {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, r.Method+" "+r.Path)
		return nil
	}))
	for _, path := range []string{"in/eu/a.csv", "in/eu/b.csv", "in/eu/old/c.csv", "in/us/d.csv", "out/e.csv"} {
		sourcetest.Folder(server.Root).Put(t, path, "")
	}
	sourcetest.WantListed(t, dial(t, server), "in/e*/*.csv", "in/eu/a.csv", "in/eu/b.csv")
	mu.Lock()
	defer mu.Unlock()
	got := strings.Join(asked, ", ")
	if got != "List in, List in/eu" {
		t.Errorf("requests: %s", got)
	}
}

func TestLogins(t *testing.T) {
	for name, options := range map[string][]sftptest.Option{
		"password":             {sftptest.Chroot()},
		"keyboard-interactive": {sftptest.KeyboardInteractive()},
		"key":                  {sftptest.KeyLogin("")},
		"key with passphrase":  {sftptest.KeyLogin("open sesame")},
	} {
		t.Run(name, func(t *testing.T) {
			server := sftptest.Start(t, options...)
			sourcetest.WantListed(t, dial(t, server), "")
		})
	}
}

func TestKeyWhoseLineBreaksAreEscaped(t *testing.T) {
	server := sftptest.Start(t, sftptest.KeyLogin(""))
	server.Secrets.SSHKey = strings.ReplaceAll(server.Secrets.SSHKey, "\n", `\n`)
	sourcetest.WantListed(t, dial(t, server), "")
}

func TestPasswordIsTriedAfterAKeyThatIsNotTaken(t *testing.T) {
	server := sftptest.Start(t, sftptest.KeyboardInteractive())
	server.Secrets.SSHKey = sftptest.Start(t, sftptest.KeyLogin("")).Secrets.SSHKey
	sourcetest.WantListed(t, dial(t, server), "")
}

func TestFailedLoginsNameTheSettingAndNoSecret(t *testing.T) {
	const secret = "hunter2-hunter2"
	server := sftptest.Start(t, sftptest.KeyboardInteractive())
	locked := sftptest.Start(t, sftptest.KeyLogin("open sesame")).Secrets.SSHKey
	for _, c := range []struct {
		secrets job.Secrets
		want    string
	}{
		{job.Secrets{Password: secret}, "check username, and password or ssh_key"},
		{job.Secrets{}, "check username, and password or ssh_key"},
		{job.Secrets{SSHKey: locked}, "ssh_key_passphrase is missing or wrong"},
		{job.Secrets{SSHKey: locked, SSHKeyPassphrase: secret}, "ssh_key_passphrase is missing or wrong"},
		{job.Secrets{SSHKey: "-----BEGIN " + secret + "-----\nAAAA\n-----END " + secret + "-----"}, "ssh_key is not a private key"},
	} {
		_, err := Dial(t.Context(), server.Credentials, c.secrets)
		wantError(t, err, c.want)
		if strings.Contains(fmt.Sprintf("%+v", err), secret) {
			t.Errorf("the secret is in %q", err)
		}
	}
}

func TestAnyOfTheServersKeysWillDo(t *testing.T) {
	server := sftptest.Start(t)
	for _, key := range server.HostKeys {
		fingerprint, public := ssh.FingerprintSHA256(key), strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
		for _, pin := range []string{
			fingerprint,
			strings.TrimPrefix(fingerprint, "SHA256:") + "=",
			"256 " + fingerprint + " root@erp (ED25519)",
			"SHA256:retired, " + fingerprint,
			public + " root@erp",
			"# erp:22 SSH-2.0\n[erp]:2222 " + public + "\n",
		} {
			server.Credentials.HostKey = pin
			s, err := Dial(t.Context(), server.Credentials, server.Secrets)
			if err != nil {
				t.Fatalf("host_key %q: %v", pin, err)
			}
			must(t, s.Close())
		}
	}
}

func TestNothingIsSentToAnUnknownServer(t *testing.T) {
	server := sftptest.Start(t)
	right := server.Credentials.HostKey
	for pin, cause := range map[string]string{
		"":                   "host_key is not set",
		"SHA256:AAAA":        "host_key does not match any key",
		right[:len(right)-1]: "host_key does not match any key",
		"@revoked erp " + string(ssh.MarshalAuthorizedKey(server.HostKeys[0])): "No credential was sent",
	} {
		server.Credentials.HostKey = pin
		_, err := Dial(t.Context(), server.Credentials, server.Secrets)
		for _, key := range server.HostKeys {
			wantError(t, err, cause, ssh.FingerprintSHA256(key))
		}
		refusal, isRefusal := errors.AsType[*HostKeyError](err)
		if !isRefusal || !fault.IsSettings(err) || fault.CodeOf(err) != fault.WrongHostKey || refusal.Fingerprints[0] != right {
			t.Errorf("host_key %q: %#v", pin, err)
		}
	}
	n := server.LoginAttempts()
	if n != 0 {
		t.Errorf("%d logins were tried", n)
	}
}
