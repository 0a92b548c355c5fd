package open

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/ProtonMail/go-crypto/openpgp/s2k"

	ft "sluice/internal/formattest"
	"sluice/shared/format/pgp"
)

var quickHash = &packet.Config{S2KConfig: &s2k.Config{S2KCount: 65536}}

func newKey(t *testing.T, passphrase string) (*openpgp.Entity, pgp.Secrets) {
	key, err := openpgp.NewEntity("test", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	ft.Must(t, err)
	if passphrase != "" {
		ft.Must(t, key.EncryptPrivateKeys([]byte(passphrase), quickHash))
	}
	var private bytes.Buffer
	ft.Must(t, key.SerializePrivateWithoutSigning(&private, nil))
	return key, pgp.Secrets{PrivateKey: armored(t, openpgp.PrivateKeyType, private.String()), Passphrase: passphrase}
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
	ft.Must(t, secrets.Check())
	message := encrypted(t, table, key, nil)
	symmetric := through(t, table, func(w io.Writer) (io.WriteCloser, error) {
		return openpgp.SymmetricallyEncrypt(w, []byte(secrets.Passphrase), nil, quickHash)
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
		t.Run(name, func(t *testing.T) {
			read(t, content, input{Name: name, Options: Options{PGP: secrets}}).Want(t, tableRows...)
		})
	}

	with := func(content string, secrets pgp.Secrets) error {
		return read(t, content, input{Name: "in.csv.pgp", Options: Options{PGP: secrets}}).Err
	}
	signedOnly := through(t, table, func(w io.Writer) (io.WriteCloser, error) { return openpgp.Sign(w, sender, nil, nil) })
	ft.SettingsFault(t, with(message, pgp.Secrets{}), "add `pgp_private_key`")
	ft.SettingsFault(t, with(message, pgp.Secrets{Passphrase: "only this"}), "add `pgp_private_key`")
	ft.SettingsFault(t, with(symmetric, senderSecrets), "`pgp_passphrase`")
	ft.Refused(t, with(symmetric[:len(symmetric)-5], secrets), "cut short")
	ft.Refused(t, with(message, senderSecrets), "another key")
	ft.SettingsFault(t, with(symmetric, pgp.Secrets{Passphrase: "wrong"}), "`pgp_passphrase`")
	ft.Refused(t, with(signedOnly, secrets), "not encrypted")
	for setting, wrong := range map[string]pgp.Secrets{
		"`pgp_passphrase`":  {PrivateKey: secrets.PrivateKey, Passphrase: "hunter2"},
		"`pgp_private_key`": {PrivateKey: "hunter2"},
	} {
		for _, err := range []error{with(message, wrong), wrong.Check()} {
			ft.SettingsFault(t, err, "^"+setting)
			if strings.Contains(fmt.Sprint(err, wrong), "hunter2") {
				t.Errorf("a secret is printed: %v", err)
			}
		}
	}
}

func TestDamagedMessageIsNeverAnotherTable(t *testing.T) {
	key, secrets := newKey(t, "")
	sender, _ := newKey(t, "")
	for _, signer := range []*openpgp.Entity{nil, sender} {
		wantWholeOrRefused(t, encrypted(t, table, key, signer), input{Name: "in.csv.pgp", Options: Options{PGP: secrets}})
	}
}

// Without an encrypted session key, as gpg --symmetric writes it, some wrong passphrases fail only late in the message.
func TestWrongPassphraseIsNeverARefusal(t *testing.T) {
	var message bytes.Buffer
	var derivation bytes.Buffer
	key := make([]byte, packet.CipherAES128.KeySize())
	random := rand.NewChaCha8([32]byte{})
	ft.Must(t, s2k.Serialize(&derivation, key, random, []byte("right"), quickHash.S2KConfig))
	const sessionKeyTag, version = 0xc3, 4
	message.Write([]byte{sessionKeyTag, byte(2 + derivation.Len()), version, byte(packet.CipherAES128)})
	message.Write(derivation.Bytes())
	data, err := packet.SerializeSymmetricallyEncrypted(&message, packet.CipherAES128, false, packet.CipherSuite{}, key, &packet.Config{Rand: random})
	ft.Must(t, err)
	literal, err := packet.SerializeLiteral(data, true, "", 0)
	ft.Must(t, err)
	_, err = io.WriteString(literal, strings.Repeat(table, 100))
	ft.Must(t, errors.Join(err, literal.Close()))

	decrypt := func(passphrase string) error {
		_, err := pgp.Unwrap(t.Context(), io.Discard, ft.File(message.String()), pgp.Secrets{Passphrase: passphrase})
		return err
	}
	ft.Must(t, decrypt("right"))
	for i := range 500 {
		ft.SettingsFault(t, decrypt(fmt.Sprint("wrong", i)), "`pgp_passphrase`")
	}
}
