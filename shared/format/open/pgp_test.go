package open

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/ProtonMail/go-crypto/openpgp/s2k"

	ft "sluice/internal/formattest"
	"sluice/shared/fault"
	"sluice/shared/job"
)

var quickHash = &packet.Config{S2KConfig: &s2k.Config{S2KCount: 65536}}

func newKey(t *testing.T, passphrase string) (*openpgp.Entity, job.Secrets) {
	key, err := openpgp.NewEntity("test", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	ft.Must(t, err)
	if passphrase != "" {
		ft.Must(t, key.EncryptPrivateKeys([]byte(passphrase), quickHash))
	}
	var private bytes.Buffer
	ft.Must(t, key.SerializePrivateWithoutSigning(&private, nil))
	return key, job.Secrets{PGPPrivateKey: armored(t, openpgp.PrivateKeyType, private.String()), PGPPassphrase: passphrase}
}

func through(t *testing.T, content string, wrap func(io.Writer) (io.WriteCloser, error)) string {
	var out bytes.Buffer
	writer, err := wrap(&out)
	ft.Must(t, err)
	_, err = io.WriteString(writer, content)
	ft.Must(t, errors.Join(err, writer.Close()))
	return out.String()
}

func armored(t *testing.T, kind, content string) string {
	return through(t, content, func(w io.Writer) (io.WriteCloser, error) { return armor.Encode(w, kind, nil) })
}

func encrypted(t *testing.T, content string, to, signer *openpgp.Entity) string {
	return through(t, content, func(w io.Writer) (io.WriteCloser, error) {
		return openpgp.Encrypt(w, []*openpgp.Entity{to}, signer, &openpgp.FileHints{FileName: "a.csv", IsBinary: true}, nil)
	})
}

func TestPGP(t *testing.T) {
	key, secrets := newKey(t, "key's passphrase")
	sender, senderSecrets := newKey(t, "")
	message := encrypted(t, table, key, nil)
	symmetric := through(t, table, func(w io.Writer) (io.WriteCloser, error) {
		return openpgp.SymmetricallyEncrypt(w, []byte(secrets.PGPPassphrase), nil, quickHash)
	})
	for name, content := range map[string]string{
		"binary.csv.pgp":    message,
		"named-inside.gpg":  message,
		"armored.csv.asc":   armored(t, "PGP MESSAGE", message),
		"unannounced.csv":   armored(t, "PGP MESSAGE", message),
		"signed.csv.pgp":    encrypted(t, table, key, sender),
		"packed.zip.pgp":    encrypted(t, zipped(t, "a.csv", table), key, nil),
		"symmetric.csv.gpg": symmetric,
	} {
		t.Run(name, func(t *testing.T) { read(t, content, Input{Name: name, Secrets: secrets}).Want(t, tableRows...) })
	}

	with := func(content string, secrets job.Secrets) error {
		return read(t, content, Input{Name: "in.csv.pgp", Secrets: secrets}).Err
	}
	signedOnly := through(t, table, func(w io.Writer) (io.WriteCloser, error) { return openpgp.Sign(w, sender, nil, nil) })
	ft.Refused(t, with(message, job.Secrets{}), "add `pgp_private_key`")
	ft.Refused(t, with(message, senderSecrets), "another key")
	ft.Refused(t, with(symmetric, job.Secrets{PGPPassphrase: "wrong"}), "`pgp_passphrase`")
	ft.Refused(t, with(signedOnly, secrets), "not encrypted")
	for setting, wrong := range map[string]job.Secrets{
		"`pgp_passphrase`":  {PGPPrivateKey: secrets.PGPPrivateKey, PGPPassphrase: "hunter2"},
		"`pgp_private_key`": {PGPPrivateKey: "hunter2"},
	} {
		if err := with(message, wrong); err == nil || fault.IsRefusal(err) || !strings.HasPrefix(err.Error(), setting) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want an error that names %s, quotes no secret and does not blame the file", err, setting)
		}
	}
}

func TestDamagedMessageIsNeverAnotherTable(t *testing.T) {
	key, secrets := newKey(t, "")
	sender, _ := newKey(t, "")
	for _, signer := range []*openpgp.Entity{nil, sender} {
		wantWholeOrRefused(t, encrypted(t, table, key, signer), Input{Name: "in.csv.pgp", Secrets: secrets})
	}
}
