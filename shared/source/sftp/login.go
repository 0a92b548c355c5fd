package sftp

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"sluice/shared/fault"
	"sluice/shared/job"
)

// ErrLogin means that the server is the right one, and took none of the job's secrets.
var ErrLogin = fault.LoginRefused.Wrap(errors.New("unable to authenticate: the server refused the login"))

// refusesLogin goes by the text, since the library has no types for these.
func refusesLogin(err error) bool {
	return slices.ContainsFunc([]string{
		"unable to authenticate",
		"unexpected message type 51", // OpenSSH without PAM offers keyboard-interactive, and fails it before any question
		"too many authentication failures",
	}, func(sign string) bool { return strings.Contains(strings.ToLower(err.Error()), sign) })
}

func loginMethods(secrets job.Secrets) ([]ssh.AuthMethod, error) {
	var methods []ssh.AuthMethod
	if secrets.SSHKey != "" {
		signer, err := parseKey(secrets)
		if err != nil {
			return nil, err
		}
		methods = append(methods, ssh.PublicKeys(signer))
	}
	if secrets.Password != "" {
		methods = append(methods, ssh.Password(secrets.Password), ssh.KeyboardInteractive(answerWith(secrets.Password)))
	}
	return methods, nil
}

// answerWith gives the password to every question. A round may have none.
func answerWith(password string) ssh.KeyboardInteractiveChallenge {
	return func(_, _ string, questions []string, _ []bool) ([]string, error) {
		answers := make([]string, len(questions))
		for i := range answers {
			answers[i] = password
		}
		return answers, nil
	}
}

// parseKey leaves out the parser's errors, which may quote the key.
func parseKey(secrets job.Secrets) (ssh.Signer, error) {
	// A key that has been through JSON twice has \n for its line breaks.
	key := []byte(strings.TrimSpace(strings.ReplaceAll(secrets.SSHKey, `\n`, "\n")))
	signer, err := ssh.ParsePrivateKey(key)
	_, locked := errors.AsType[*ssh.PassphraseMissingError](err)
	if locked {
		signer, err = ssh.ParsePrivateKeyWithPassphrase(key, []byte(secrets.SSHKeyPassphrase))
		if err != nil {
			return nil, fault.Settingsf("ssh_key is encrypted, and ssh_key_passphrase is missing or wrong; correct it in the job's secrets")
		}
	}
	if err != nil {
		return nil, fault.Settingsf("ssh_key is not a private key in OpenSSH or PEM form; " +
			"give all of it, with its BEGIN and END lines and its line breaks (export a PuTTY key as OpenSSH first)")
	}
	return signer, nil
}
