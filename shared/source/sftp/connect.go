package sftp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"sluice/shared/source"
)

// connection is a logged-in SFTP session, and a filetree.FS.
type connection struct {
	*sftp.Client
	socket   net.Conn
	watchdog atomic.Pointer[source.Watchdog]
	lastUsed time.Time
}

// run calls operation, and closes the socket if ctx ends or the server stalls:
// neither the SSH nor the SFTP library can be interrupted in another way.
func (c *connection) run(ctx context.Context, stallTimeout time.Duration, operation func() error) error {
	ctx, watchdog := source.Watch(ctx, stallTimeout)
	defer watchdog.Stop()
	c.watchdog.Store(watchdog)
	stopClosing := context.AfterFunc(ctx, func() { _ = c.socket.Close() })
	err := operation()
	c.lastUsed = time.Now()
	closed := !stopClosing()
	if closed && err != nil {
		return context.Cause(ctx)
	}
	return err
}

// connect asks the server for one of its keys after another, until it shows a pinned one.
func (s *Source) connect(ctx context.Context) (*connection, error) {
	refusal := &HostKeyError{Host: s.address, Missing: len(s.pins) == 0}
	algorithms := s.algorithms
	for len(algorithms) > 0 {
		c, err := s.handshake(ctx, algorithms)
		if err == nil {
			s.algorithms = algorithms // so that a reconnection need not search
			return c, nil
		}
		shown, isUnpinned := errors.AsType[unpinnedKey](err)
		if !isUnpinned {
			// Once the server has shown a key, a failed negotiation means that it has no other.
			if refusal.Fingerprints != nil && (isNegotiationError(err) || refusal.Missing) {
				break
			}
			return nil, s.explain(err)
		}
		fingerprint := ssh.FingerprintSHA256(shown.key)
		if !slices.Contains(refusal.Fingerprints, fingerprint) {
			refusal.Fingerprints = append(refusal.Fingerprints, fingerprint)
		}
		rest := without(algorithms, shown.key)
		if len(rest) == len(algorithms) {
			break
		}
		algorithms = rest
	}
	return nil, refusal
}

func isNegotiationError(err error) bool { return errors.As(err, new(*ssh.AlgorithmNegotiationError)) }

type unpinnedKey struct{ key ssh.PublicKey }

func (unpinnedKey) Error() string { return "the server's key does not match host_key" }

func (s *Source) explain(err error) error {
	remedy := "check host and port, and that the server allows connections from this address"
	if refusesLogin(err) {
		err = ErrLogin
		remedy = "check username, and password or ssh_key in the job's secrets"
	} else if isNegotiationError(err) {
		remedy = "the server offers only outdated algorithms, so ask its owner to enable current ones, or set legacy_algorithms"
	}
	return fmt.Errorf("connecting to %s as %s: %w; %s", s.address, s.username, err, remedy)
}

func (s *Source) handshake(ctx context.Context, algorithms []string) (*connection, error) {
	config := &ssh.ClientConfig{
		User:              s.username,
		Auth:              s.logins,
		HostKeyAlgorithms: algorithms,
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if !slices.Contains(s.pins, ssh.FingerprintSHA256(key)) {
				return unpinnedKey{key: key}
			}
			return nil
		},
	}
	config.SetDefaults()
	// These are sound but off by default, and all that some servers offer.
	config.KeyExchanges = slices.Concat(config.KeyExchanges, []string{ssh.KeyExchangeDH16SHA512, ssh.KeyExchangeDHGEXSHA256})
	if s.legacyAlgorithms {
		config.KeyExchanges = append(config.KeyExchanges, ssh.InsecureKeyExchangeDHGEXSHA1, ssh.InsecureKeyExchangeDH1SHA1)
		config.Ciphers = slices.Concat(config.Ciphers, []string{ssh.InsecureCipherAES128CBC, ssh.InsecureCipherTripleDESCBC})
	}

	socket, err := (&net.Dialer{Timeout: s.stallTimeout / 2}).DialContext(ctx, "tcp", s.address)
	if err != nil {
		return nil, err
	}
	c := &connection{socket: socket}
	if err := c.run(ctx, s.stallTimeout, func() error { return c.logIn(s.address, config) }); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return c, nil
}

func (c *connection) logIn(address string, config *ssh.ClientConfig) error {
	conn, channels, requests, err := ssh.NewClientConn(c.socket, address, config)
	if err != nil {
		return err
	}
	session, err := ssh.NewClient(conn, channels, requests).NewSession()
	if err != nil {
		return err
	}
	toServer, inErr := session.StdinPipe()
	fromServer, outErr := session.StdoutPipe()
	if err := errors.Join(inErr, outErr, session.RequestSubsystem("sftp")); err != nil {
		return fmt.Errorf("starting SFTP: %w", err)
	}
	// Only SFTP answers count as progress: a stalled server may still send SSH keepalives.
	c.Client, err = sftp.NewClientPipe(source.Notify(fromServer, func() { c.watchdog.Load().Reset() }), toServer)
	return err
}
