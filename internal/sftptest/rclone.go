package sftptest

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// StartRclone serves an empty folder, as "/", with rclone's SFTP server and a password login. A missing rclone fails the test.
func StartRclone(t testing.TB) *Server {
	t.Helper()
	s, listener := newServer(t)
	s.Secrets.Password = rand.Text()
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	args := []string{
		"serve", "sftp", s.Root, "--addr", listener.Addr().String(),
		"--user", s.Credentials.Username, "--pass", s.Secrets.Password, "--authorized-keys", "",
		"--config", os.DevNull, "--cache-dir", dir, "--log-file", log,
		// Tests write to Root behind the server's back, and not always with names in UTF-8.
		"--dir-cache-time", "0s", "--local-encoding", "None",
	}
	args = append(args, writeHostKeys(t, "--key")...)
	check(t, startProgram(t, exec.Command("rclone", args...), listener, log).Close())
	return s
}
