package sftp

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	"sluice/internal/sftptest"
	"sluice/internal/sourcetest"
	"sluice/shared/job"
	"sluice/shared/source"
)

func TestAServerWithAPasswordLogin(t *testing.T) {
	start := func(t testing.TB) *sftptest.Server { return sftptest.Start(t, sftptest.Chroot()) }
	if os.Getenv("SLUICE_TEST_OUTSIDE") == "1" {
		start = sftptest.StartRclone
	}
	sourcetest.Run(t, func(t *testing.T) (source.Source, sourcetest.Storage) {
		server := start(t)
		return dial(t, server), sourcetest.Folder(server.Root)
	})
	if _, err := Dial(t.Context(), start(t).Credentials, job.Secrets{Password: "wrong"}); !errors.Is(err, ErrLogin) {
		t.Errorf("a wrong password: %v; want ErrLogin", err)
	}
}

// refuse fails every request of those methods.
func refuse(err error, methods ...string) func(request) error {
	return func(r request) error {
		if slices.Contains(methods, r.Method) {
			return err
		}
		return nil
	}
}

func TestServersWhoseListingAndStatDisagree(t *testing.T) {
	for _, action := range actions {
		noStat := newScene(t, "old")
		noStat.before(refuse(fs.ErrNotExist, "Stat", "Lstat"))
		for _, s := range []*scene{noStat, newScene(t, "old", sftptest.ListsNoTimes())} {
			sourcetest.WantContent(t, s.source, s.file, "old")
			must(t, action.do(t.Context(), s.source, s.file))
			sourcetest.WantFiles(t, s, action.leaves())
		}
	}
}

func TestAMoveOverwritesNothingWithoutStat(t *testing.T) {
	s := newScene(t, "old")
	s.Put(t, "done/a.csv", "earlier")
	s.before(refuse(fs.ErrNotExist, "Stat", "Lstat"))
	must(t, s.source.Move(t.Context(), s.file, "done"))
	sourcetest.WantFiles(t, s, files{"done/a.csv": "earlier", "done/" + slices.Collect(s.file.Names)[1]: "old"})
}

func TestAnAccountThatMayNotRename(t *testing.T) {
	s := newScene(t, "old")
	s.before(refuse(fs.ErrPermission, "Rename"))
	wantError(t, s.source.Move(t.Context(), s.file, "done"), "moving in/a.csv", "permission denied")
	must(t, s.source.Delete(t.Context(), s.file))
	sourcetest.WantFiles(t, s, nil)

	s = newScene(t, "old")
	s.once("Rename", 0, func() error {
		s.Put(t, "in/a.csv", "new")
		return fs.ErrPermission
	})
	if err := s.source.Delete(t.Context(), s.file); !errors.Is(err, source.ErrChanged) {
		t.Errorf("%v; want ErrChanged", err)
	}
	sourcetest.WantFiles(t, s, files{"in/a.csv": "new"})
}

func TestLegacyAlgorithmsAreOfferedOnlyIfAskedFor(t *testing.T) {
	server := sftptest.Start(t, sftptest.Legacy())
	_, err := Dial(t.Context(), server.Credentials, server.Secrets)
	wantError(t, err, "legacy_algorithms")
	server.Credentials.LegacyAlgorithms = true
	sourcetest.WantListed(t, dial(t, server), "")
}

// twoRSAKeys is a connection, and a host key that is one for a client that offers rsa-sha2-512, and another for the rest.
type twoRSAKeys struct {
	net.Conn
	for512, for256 ssh.AlgorithmSigner
	received       []byte
	offered512     atomic.Bool
}

func (k *twoRSAKeys) Read(p []byte) (int, error) {
	n, err := k.Conn.Read(p)
	k.received = append(k.received, p[:n]...)
	k.offered512.Store(bytes.Contains(k.received, []byte(ssh.KeyAlgoRSASHA512)))
	return n, err
}

func (k *twoRSAKeys) signer() ssh.AlgorithmSigner {
	if k.offered512.Load() {
		return k.for512
	}
	return k.for256
}

func (k *twoRSAKeys) PublicKey() ssh.PublicKey { return k.signer().PublicKey() }

func (k *twoRSAKeys) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return k.signer().Sign(random, data)
}

func (k *twoRSAKeys) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	return k.signer().SignWithAlgorithm(random, data, algorithm)
}

func newRSASigner(t *testing.T) ssh.AlgorithmSigner {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	must(t, err)
	return signer.(ssh.AlgorithmSigner)
}

func TestAServerWithAnRSAKeyForEachAlgorithm(t *testing.T) {
	for512, for256 := newRSASigner(t), newRSASigner(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			keys := &twoRSAKeys{Conn: socket, for512: for512, for256: for256}
			config := &ssh.ServerConfig{PasswordCallback: func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) { return nil, fs.ErrPermission }}
			config.AddHostKey(keys)
			_, _, _, _ = ssh.NewServerConn(keys, config) // it admits nobody
		}
	}()
	credentials := job.Credentials{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, HostKey: ssh.FingerprintSHA256(for256.PublicKey())}
	if _, err := Dial(t.Context(), credentials, job.Secrets{Password: "any"}); !errors.Is(err, ErrLogin) {
		t.Errorf("%v; want to get as far as the login", err)
	}
}
