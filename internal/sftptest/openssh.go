package sftptest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
)

const sshdConfig = `ListenAddress %s
AuthorizedKeysFile "%s"
Subsystem sftp internal-sftp
ForceCommand internal-sftp -d %s
AuthenticationMethods publickey
DisableForwarding yes
PidFile none
StrictModes no
`

// StartOpenSSH serves an empty folder with OpenSSH's sshd, run as the current user with
// a configuration of its own. The account is not confined to Root. A missing sshd fails the test.
func StartOpenSSH(t testing.TB) *Server {
	t.Helper()
	sshd, err := exec.LookPath("sshd")
	if err != nil {
		sshd = "/usr/sbin/sshd"
	}
	account, err := user.Current()
	check(t, err)
	if account.Uid == "0" {
		// Debian's sshd needs this, and only its service makes it.
		check(t, os.MkdirAll("/run/sshd", 0o755))
	}
	s, listener := newServer(t)
	s.Credentials.Username = account.Username
	address := listener.Addr().String()

	dir := t.TempDir()
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, content, 0o600))
		return path
	}
	authorized := write("authorized_keys", ssh.MarshalAuthorizedKey(s.newLoginKey(t)))
	log := write("log", nil)
	escape := strings.NewReplacer("%", "%%").Replace
	config := write("sshd_config", fmt.Appendf(nil, sshdConfig, address, escape(authorized), escape(s.Root)))
	args := append([]string{"-D", "-E", log, "-f", config}, writeHostKeys(t, "-h")...)
	probe := startProgram(t, exec.Command(sshd, args...), listener, log)
	defer probe.Close()
	s.checkHome(t, probe)
	return s
}

// checkHome keeps tests out of the user's real home, where a session starts if sshd cannot enter Root.
func (s *Server) checkHome(t testing.TB, socket net.Conn) {
	key, err := ssh.ParsePrivateKey([]byte(s.Secrets.SSHKey))
	check(t, err)
	conn, channels, requests, err := ssh.NewClientConn(socket, socket.RemoteAddr().String(), &ssh.ClientConfig{
		User: s.Credentials.Username, Auth: []ssh.AuthMethod{ssh.PublicKeys(key)},
		HostKeyCallback: ssh.FixedHostKey(s.HostKeys[0]), HostKeyAlgorithms: []string{s.HostKeys[0].Type()},
	})
	check(t, err)
	client, err := sftp.NewClient(ssh.NewClient(conn, channels, requests))
	check(t, err)
	home, err := client.Getwd()
	check(t, err)
	root, _ := filepath.EvalSymlinks(s.Root)
	if home != root {
		t.Fatalf("sftptest: sshd starts sessions in %s, not %s; use a TMPDIR without spaces", home, root)
	}
}
