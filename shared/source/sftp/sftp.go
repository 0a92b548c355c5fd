// Package sftp takes files from an SFTP server whose host key is pinned.
package sftp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"sluice/shared/job"
	"sluice/shared/source"
	"sluice/shared/source/filetree"
)

const (
	// maxIdle is well under the time after which NAT gateways drop a connection silently.
	maxIdle = time.Minute
	// maxConnections is how many connections one operation may lose.
	maxConnections = 3
)

// Source is an account on an SFTP server.
type Source struct {
	address, username string
	logins            []ssh.AuthMethod
	pins, algorithms  []string
	legacyAlgorithms  bool
	stallTimeout      time.Duration
	current           *connection
}

var _ source.Source = (*Source)(nil)

// Dial logs in. Unless the server has the job's host key, it fails with a *HostKeyError.
func Dial(ctx context.Context, credentials job.Credentials, secrets job.Secrets) (*Source, error) {
	logins, err := loginMethods(secrets)
	if err != nil {
		return nil, err
	}
	s := &Source{
		address:          net.JoinHostPort(strings.Trim(credentials.Host, "[]"), strconv.Itoa(cmp.Or(credentials.Port, 22))),
		username:         credentials.Username,
		logins:           logins,
		pins:             pinnedFingerprints(credentials.HostKey),
		algorithms:       hostKeyAlgorithms,
		legacyAlgorithms: credentials.LegacyAlgorithms,
		stallTimeout:     source.StallTimeout,
	}
	s.current, err = s.connect(ctx)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// List implements source.Source.
func (s *Source) List(ctx context.Context, pattern string) (files []source.File, err error) {
	err = s.do(ctx, "listing "+cmp.Or(pattern, "."), func(c *connection) error {
		files, err = filetree.List(ctx, c, pattern)
		return err
	})
	return files, err
}

// Fetch implements source.Source. It goes on from where a connection was lost, as long as it gets further.
func (s *Source) Fetch(ctx context.Context, file source.File, into *os.File) error {
	d := &download{file: file, into: into}
	for {
		before := d.done
		err := s.do(ctx, "reading "+file.Path, d.run)
		lost := s.current == nil
		if err == nil || !lost || d.done == before {
			return err
		}
	}
}

// Delete implements source.Source.
func (s *Source) Delete(ctx context.Context, file source.File) error {
	return s.do(ctx, "deleting "+file.Path, func(c *connection) error { return filetree.Delete(c, file) })
}

// Move implements source.Source.
func (s *Source) Move(ctx context.Context, file source.File, folder string) error {
	return s.do(ctx, "moving "+file.Path+" to "+folder, func(c *connection) error { return filetree.Move(c, file, folder) })
}

// Close implements source.Source.
func (s *Source) Close() error {
	if s.current != nil {
		// Closing the client instead would wait for a server that may never answer.
		_ = s.current.socket.Close()
		s.current = nil
	}
	return nil
}

// do runs an operation that can be repeated, again on a new connection if it loses its own.
func (s *Source) do(ctx context.Context, doing string, operation func(*connection) error) (err error) {
	if s.current != nil && time.Since(s.current.lastUsed) > maxIdle {
		_ = s.Close()
	}
	for range maxConnections {
		err = s.attempt(ctx, operation)
		if err == nil {
			return nil
		}
		if !errors.Is(err, errLost) {
			break
		}
	}
	return fmt.Errorf("%s on %s: %w", doing, s.address, err)
}

var errLost = errors.New("the connection was lost")

func (s *Source) attempt(ctx context.Context, operation func(*connection) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.current == nil {
		s.current, err = s.connect(ctx)
		if err != nil {
			return err
		}
	}
	c := s.current
	err = c.run(ctx, s.stallTimeout, func() error { return operation(c) })
	if err == nil || errors.Is(err, source.ErrChanged) {
		return err
	}
	// A lost connection has many errors, so ask whether this one still answers.
	if c.run(ctx, s.stallTimeout, func() error { _, err := c.Getwd(); return err }) == nil {
		return err
	}
	_ = s.Close()
	return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", errLost, err))
}
