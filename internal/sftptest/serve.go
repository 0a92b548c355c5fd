package sftptest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"net"
	"slices"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
)

func (s *Server) serve(t testing.TB, listener net.Listener) {
	config := s.sshConfig(t)
	t.Cleanup(s.Drop)
	go accept(listener, func(socket net.Conn) { s.serveSocket(socket, config) })
}

func (s *Server) sshConfig(t testing.TB) *ssh.ServerConfig {
	config := &ssh.ServerConfig{AuthLogCallback: func(ssh.ConnMetadata, string, error) { s.attempts.Add(1) }}
	for _, key := range hostKeys() {
		config.AddHostKey(signer(t, key))
	}
	if s.legacy {
		config.KeyExchanges = []string{ssh.InsecureKeyExchangeDH1SHA1}
		config.Ciphers = []string{ssh.InsecureCipherAES128CBC}
	}
	username, password := s.Credentials.Username, rand.Text()
	admit := func(conn ssh.ConnMetadata, proven bool) (*ssh.Permissions, error) {
		if !proven || conn.User() != username {
			return nil, errors.New("wrong credentials")
		}
		return &ssh.Permissions{}, nil
	}
	switch s.login {
	case byPassword:
		s.Secrets.Password = password
		config.PasswordCallback = func(conn ssh.ConnMetadata, given []byte) (*ssh.Permissions, error) {
			return admit(conn, string(given) == password)
		}
	case byKeyboard:
		s.Secrets.Password = password
		config.KeyboardInteractiveCallback = func(conn ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			_, greetErr := ask("", "Welcome", nil, nil)
			answers, err := ask("", "", []string{"Password: "}, []bool{false})
			return admit(conn, greetErr == nil && err == nil && slices.Equal(answers, []string{password}))
		}
	case byKey:
		known := s.newLoginKey(t).Marshal()
		config.PublicKeyCallback = func(conn ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			return admit(conn, bytes.Equal(key.Marshal(), known))
		}
	}
	return config
}

func (s *Server) serveSocket(socket net.Conn, config *ssh.ServerConfig) {
	s.sockets.Store(socket, nil)
	defer s.sockets.Delete(socket)
	defer socket.Close()
	_, channels, requests, err := ssh.NewServerConn(socket, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		channel, requests, err := offer.Accept()
		if err == nil {
			go s.serveSession(channel, requests)
		}
	}
}

func (s *Server) serveSession(channel ssh.Channel, requests <-chan *ssh.Request) {
	files := folder{s}
	server := sftp.NewRequestServer(channel, sftp.Handlers{FileGet: files, FilePut: files, FileCmd: files, FileList: files},
		sftp.WithStartDirectory(files.home()))
	for request := range requests {
		isSubsystem := request.Type == "subsystem"
		_ = request.Reply(isSubsystem, nil)
		if isSubsystem {
			go func() {
				_ = server.Serve()
				_ = server.Close()
			}()
		}
	}
}
