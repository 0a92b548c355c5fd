// Package pgp decrypts OpenPGP messages, and tells a fault of the secrets from a fault of the file.
package pgp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"sluice/shared/fault"
	"sluice/shared/format"
)

// ArmorMagic starts a message in text form.
const ArmorMagic = "-----BEGIN PGP MESSAGE-----"

// Secrets are a job's pgp_private_key and pgp_passphrase.
type Secrets struct {
	PrivateKey string
	Passphrase string
}

// Format keeps the secrets out of anything that fmt prints.
func (Secrets) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "(secrets withheld)") }

// Check returns a settings fault if the private key does not parse, or the passphrase does not unlock it.
func (s Secrets) Check() error {
	_, err := s.unlock()
	return err
}

// unlock leaves out the library's errors, as they could quote the key.
func (s Secrets) unlock() (openpgp.EntityList, error) {
	if s.PrivateKey == "" {
		return nil, nil
	}
	keys, err := openpgp.ReadArmoredKeyRing(strings.NewReader(s.PrivateKey))
	if err != nil || len(keys) == 0 || keys[0].PrivateKey == nil {
		return nil, fault.Settingsf("`pgp_private_key` is not an armored PGP private key; " +
			"export it with gpg --armor --export-secret-keys")
	}
	for _, key := range keys {
		if err := key.DecryptPrivateKeys([]byte(s.Passphrase)); err != nil {
			return nil, fault.Settingsf("`pgp_passphrase` does not unlock the key %s in `pgp_private_key`", key.PrimaryKey.KeyIdString())
		}
	}
	return keys, nil
}

// Decrypt writes the content of a message to out, and returns the file name that is stored in it.
// A message is verified only at its end, so after an error what was written must be dropped.
func Decrypt(ctx context.Context, out io.Writer, file *io.SectionReader, secrets Secrets) (string, error) {
	if secrets == (Secrets{}) {
		return "", fault.Settingsf("the file is PGP-encrypted; add `pgp_private_key` or `pgp_passphrase` to the job's secrets")
	}
	keys, err := secrets.unlock()
	if err != nil {
		return "", err
	}
	source, err := dearmor(ctx, file)
	if err != nil {
		return "", err
	}
	triedPassphrase := false
	prompt := func(_ []openpgp.Key, symmetric bool) ([]byte, error) {
		if triedPassphrase || !symmetric { // the library asks until it is given an error
			return nil, pgperrors.ErrKeyIncorrect
		}
		triedPassphrase = true
		return []byte(secrets.Passphrase), nil
	}
	name, err := copyMessage(ctx, out, source, keys, prompt)
	switch {
	case !format.IsDecodingError(err):
		return name, err
	case triedPassphrase:
		return "", passphraseError(ctx, file)
	case !errors.Is(err, pgperrors.ErrKeyIncorrect):
		return "", err
	case secrets.PrivateKey == "":
		return "", fault.Settingsf("the file is encrypted to a PGP key; add `pgp_private_key` to the job's secrets")
	default:
		return "", fault.Refusalf("the file is encrypted to another key; " +
			"set `pgp_private_key` to that key, or give the sender the right public key")
	}
}

// dearmor returns the packets of a message in binary or text form.
func dearmor(ctx context.Context, file *io.SectionReader) (io.Reader, error) {
	source := bufio.NewReaderSize(format.Stream(ctx, file), 64<<10)
	first, err := source.Peek(1)
	if err != nil {
		return nil, err
	}
	if first[0]&0x80 != 0 { // set in every packet's first byte
		return source, nil
	}
	block, err := armor.Decode(source)
	if err != nil {
		return nil, err
	}
	return block.Body, nil
}

func copyMessage(ctx context.Context, out io.Writer, source io.Reader, keys openpgp.EntityList, prompt openpgp.PromptFunction) (string, error) {
	message, err := openpgp.ReadMessage(source, keys, prompt, nil)
	if err != nil {
		return "", err
	}
	if !message.IsEncrypted {
		return "", fault.Refusalf("the PGP message is not encrypted, so its integrity cannot be checked; encrypt it, or send the plain file")
	}
	_, err = io.Copy(out, format.Cancellable(ctx, message.UnverifiedBody))
	return message.LiteralData.FileName, err
}

// passphraseError explains a message that the passphrase did not decrypt. A wrong passphrase looks the
// same as changed bytes, even late in the message, so the file is to blame only if its packets are incomplete.
func passphraseError(ctx context.Context, file *io.SectionReader) error {
	if err := checkPackets(ctx, file); err != nil {
		return err
	}
	return fault.Settingsf("`pgp_passphrase` does not decrypt the file; correct it in the job's secrets, " +
		"or, if it is right, have the file sent again, as it is then damaged")
}

// checkPackets reads a message to the end of its encrypted data, without decrypting that.
func checkPackets(ctx context.Context, file *io.SectionReader) error {
	source, err := dearmor(ctx, file)
	if err != nil {
		return err
	}
	packets := packet.NewReader(source)
	for {
		next, err := packets.Next()
		if err != nil {
			return err
		}
		switch data := next.(type) {
		case *packet.SymmetricallyEncrypted:
			_, err = io.Copy(io.Discard, data.Contents)
			return err
		case *packet.AEADEncrypted: // the library gives no access to its bytes
			return nil
		}
	}
}
