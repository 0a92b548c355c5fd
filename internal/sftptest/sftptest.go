// Package sftptest serves a temporary folder over SFTP, on the loopback address, for tests.
package sftptest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"sluice/shared/job"
)

// Server is a running SFTP server.
type Server struct {
	// Root is the account's home. Reach it by relative paths, or by absolute ones that start with Root.
	Root        string
	Credentials job.Credentials
	Secrets     job.Secrets
	// HostKeys are an Ed25519, an ECDSA and an RSA key. Credentials pins the first.
	HostKeys []ssh.PublicKey

	login        login
	chroot       bool
	renameByCopy bool
	listsNoTimes bool
	legacy       bool
	maxRead      int
	before       func(Request) error
	attempts     atomic.Int64
	sockets      sync.Map
}

type login int

const (
	byPassword login = iota
	byKeyboard
	byKey
)

// Option changes how the server behaves.
type Option func(*Server)

// Chroot makes Root appear as "/".
func Chroot() Option { return func(s *Server) { s.chroot = true } }

// Account names the one user who may log in.
func Account(username string) Option { return func(s *Server) { s.Credentials.Username = username } }

// KeyboardInteractive takes the password only as the answer to a question.
func KeyboardInteractive() Option { return func(s *Server) { s.login = byKeyboard } }

// KeyLogin takes only a key, which Secrets holds under the passphrase unless that is empty.
func KeyLogin(passphrase string) Option {
	return func(s *Server) { s.login, s.Secrets.SSHKeyPassphrase = byKey, passphrase }
}

// ShortReads answers no read with more than n bytes.
func ShortReads(n int) Option { return func(s *Server) { s.maxRead = n } }

// RenameByCopy gives a renamed file the present time, as a server in front of an object store does.
func RenameByCopy() Option { return func(s *Server) { s.renameByCopy = true } }

// ListsNoTimes lists every file as of 1970, though stat gives its time.
func ListsNoTimes() Option { return func(s *Server) { s.listsNoTimes = true } }

// Legacy offers only a CBC cipher and a SHA-1 key exchange.
func Legacy() Option { return func(s *Server) { s.legacy = true } }

// Before calls hook ahead of each request, from several goroutines. The hook may
// change files, block to stall, call Drop, or return an error to fail the request.
func Before(hook func(Request) error) Option { return func(s *Server) { s.before = hook } }

// ErrLoseAnswer, from a hook, lets a Rename, Remove or Mkdir happen and then drops the connection.
var ErrLoseAnswer = errors.New("the answer is to be lost")

// Request is what a client asks for.
type Request struct {
	// Method is List, Stat, Lstat, Open, Read, Rename, Remove, Rmdir or Mkdir.
	Method string
	// Path is relative to Root.
	Path string
	// Offset is that of a Read.
	Offset int64
}

// Start serves an empty folder until the test ends. The server is in this process
// or, with no options and SLUICE_TEST_OUTSIDE=1, is OpenSSH's sshd.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	if len(options) == 0 && os.Getenv("SLUICE_TEST_OUTSIDE") == "1" {
		return StartOpenSSH(t)
	}
	s, listener := newServer(t)
	for _, option := range options {
		option(s)
	}
	s.serve(t, listener)
	return s
}

// Drop cuts the connections that are open. It has no effect on OpenSSH.
func (s *Server) Drop() {
	// The copy spares a client that is quick to reconnect.
	for socket := range maps.Collect(s.sockets.Range) {
		_ = socket.(net.Conn).Close()
	}
}

// LoginAttempts counts the times that a client has sent its user name. It stays 0 on OpenSSH.
func (s *Server) LoginAttempts() int { return int(s.attempts.Load()) }

func listen(t testing.TB) (listener net.Listener, port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func accept(listener net.Listener, serve func(net.Conn)) {
	for {
		socket, err := listener.Accept()
		if err != nil {
			return
		}
		go serve(socket)
	}
}

func newServer(t testing.TB) (*Server, net.Listener) {
	listener, port := listen(t)
	s := &Server{Root: filepath.ToSlash(t.TempDir())}
	for _, key := range hostKeys() {
		s.HostKeys = append(s.HostKeys, signer(t, key).PublicKey())
	}
	s.Credentials = job.Credentials{
		Type: job.SFTP, Host: "127.0.0.1", Port: port,
		Username: "erp", HostKey: ssh.FingerprintSHA256(s.HostKeys[0]),
	}
	return s, listener
}

// writeHostKeys returns the arguments that give a server its keys, each file after that flag.
func writeHostKeys(t testing.TB, flag string) (args []string) {
	dir := t.TempDir()
	for i, key := range hostKeys() {
		path := filepath.Join(dir, fmt.Sprint("host_key", i))
		check(t, os.WriteFile(path, marshalKey(t, key, ""), 0o600))
		args = append(args, flag, path)
	}
	return args
}

// startProgram runs a server on the listener's address until the test ends, and returns a connection to it.
func startProgram(t testing.TB, command *exec.Cmd, listener net.Listener, log string) net.Conn {
	check(t, listener.Close())
	check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		probe, err := net.Dial("tcp", listener.Addr().String())
		if err == nil {
			return probe
		}
	}
	logged, _ := os.ReadFile(log)
	t.Fatalf("sftptest: %s did not start: %s", command.Path, logged)
	return nil
}

// hostKeys are made once, since an RSA key takes a while. With the system's random source, making one cannot fail.
var hostKeys = sync.OnceValue(func() []crypto.PrivateKey {
	_, edwards, _ := ed25519.GenerateKey(rand.Reader)
	curve, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	primes, _ := rsa.GenerateKey(rand.Reader, 2048)
	return []crypto.PrivateKey{edwards, curve, primes}
})

// newLoginKey puts a new key in Secrets and returns its public half.
func (s *Server) newLoginKey(t testing.TB) ssh.PublicKey {
	_, key, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	s.Secrets.SSHKey = string(marshalKey(t, key, s.Secrets.SSHKeyPassphrase))
	return signer(t, key).PublicKey()
}

func marshalKey(t testing.TB, key crypto.PrivateKey, passphrase string) []byte {
	block, err := ssh.MarshalPrivateKey(key, "")
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(passphrase))
	}
	check(t, err)
	return pem.EncodeToMemory(block)
}

func signer(t testing.TB, key crypto.PrivateKey) ssh.Signer {
	made, err := ssh.NewSignerFromKey(key)
	check(t, err)
	return made
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("sftptest: %v", err)
	}
}
