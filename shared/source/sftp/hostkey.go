package sftp

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"sluice/shared/fault"
)

// HostKeyError means that the job's host_key is missing, or is none of the
// server's keys. No credential has been sent. It wraps a settings fault with the code fault.WrongHostKey.
type HostKeyError struct {
	Host string
	// Missing is false if the job has a host_key, which is then wrong.
	Missing bool
	// Fingerprints are those of all the server's keys, the best first. Each will do as host_key.
	Fingerprints []string
}

func (e *HostKeyError) Error() string { return e.Unwrap().Error() }

func (e *HostKeyError) Unwrap() error {
	cause := fmt.Sprintf("host_key does not match any key of %s: it is mistyped, the server's key has changed, or this is another server", e.Host)
	if e.Missing {
		cause = fmt.Sprintf("host_key is not set, so the identity of %s cannot be checked", e.Host)
	}
	err := fault.Settingsf("%s. No credential was sent. Confirm one of these with the server's owner and set it as credentials.host_key: %s",
		cause, strings.Join(e.Fingerprints, ", "))
	return fault.WrongHostKey.Wrap(err)
}

// pinnedFingerprints finds the fingerprints and public keys in a host_key,
// which may be lines of known_hosts, of a .pub file or of ssh-keygen -l.
func pinnedFingerprints(hostKey string) []string {
	var pins []string
	for line := range strings.Lines(hostKey) {
		// A revoked key and a certificate authority's are not the server's.
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "@") || strings.HasPrefix(line, "#") {
			continue
		}
		for word := range strings.FieldsSeq(strings.ReplaceAll(line, ",", " ")) {
			blob, _ := base64.StdEncoding.DecodeString(word)
			key, err := ssh.ParsePublicKey(blob)
			if err == nil {
				word = ssh.FingerprintSHA256(key)
			}
			pins = append(pins, "SHA256:"+strings.TrimPrefix(strings.TrimRight(word, "="), "SHA256:"))
		}
	}
	return pins
}

var hostKeyAlgorithms = []string{
	ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521,
	ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA,
}

// without returns the algorithms less the best one for that key. A server may have another RSA key for each algorithm.
func without(algorithms []string, key ssh.PublicKey) []string {
	i := slices.IndexFunc(algorithms, func(algorithm string) bool {
		return algorithm == key.Type() || key.Type() == ssh.KeyAlgoRSA && strings.HasPrefix(algorithm, "rsa-")
	})
	if i < 0 {
		return algorithms
	}
	return slices.Delete(slices.Clone(algorithms), i, i+1)
}
