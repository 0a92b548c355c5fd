package sftp

import (
	"crypto/ed25519"
	"errors"
	"net"
	"testing"

	"golang.org/x/crypto/ssh"

	"sluice/shared/fault"
	"sluice/shared/job"
)

func TestEachWayOfRefusingALoginNamesTheSecrets(t *testing.T) {
	hostKey, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	must(t, err)
	wrong := errors.New("wrong")
	noPassword := func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) { return nil, wrong }
	noQuestion := func(ssh.ConnMetadata, ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) { return nil, wrong }
	for name, config := range map[string]*ssh.ServerConfig{
		"password only":    {PasswordCallback: noPassword},
		"asks no question": {PasswordCallback: noPassword, KeyboardInteractiveCallback: noQuestion},
		"allows one try":   {PasswordCallback: noPassword, KeyboardInteractiveCallback: noQuestion, MaxAuthTries: 1},
	} {
		t.Run(name, func(t *testing.T) {
			config.AddHostKey(hostKey)
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			defer listener.Close()
			go func() {
				socket, err := listener.Accept()
				if err == nil {
					defer socket.Close()
					_, _, _, _ = ssh.NewServerConn(lingering{socket}, config)
					<-t.Context().Done()
				}
			}()
			_, err = Dial(t.Context(), job.Credentials{
				Type: job.SFTP, Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port,
				Username: "erp", HostKey: ssh.FingerprintSHA256(hostKey.PublicKey()),
			}, job.Secrets{Password: "stale"})
			wantError(t, err, "the server refused the login; check username, and password")
			if !errors.Is(err, ErrLogin) || fault.CodeOf(err) != fault.LoginRefused {
				t.Errorf("%v has the code %q", err, fault.CodeOf(err))
			}
		})
	}
}

// lingering stays open, so that no reset overtakes the server's last words.
type lingering struct{ net.Conn }

func (lingering) Close() error { return nil }
