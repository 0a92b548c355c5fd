// Package pgp decrypts OpenPGP messages and checks their signatures. It tells a fault of the secrets from a fault of the file.
package pgp

import (
	"bufio"
	"bytes"
	"cmp"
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

const (
	armorMagic = "-----BEGIN PGP MESSAGE-----"
	headSize   = 8 << 10
)

// IsArmored reports whether a file that starts with head is a message in text form.
func IsArmored(head []byte) bool {
	text := bytes.TrimLeft(head, "\uFEFF \r\n")
	return bytes.HasPrefix(head, []byte(armorMagic)) || bytes.HasPrefix(text, []byte(clearSignedMagic))
}

// Secrets are a job's pgp_private_key, pgp_passphrase and pgp_signers.
type Secrets struct {
	PrivateKey string
	Passphrase string
	Signers    string
}

// Format keeps the secrets out of anything that fmt prints.
func (Secrets) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "(secrets withheld)") }

// Check returns a settings fault if a key does not parse, or the passphrase does not unlock the private one.
func (s Secrets) Check() error {
	_, err := s.unlock()
	return cmp.Or(err, s.CheckSigners())
}

// CheckSigners is Check for pgp_signers alone.
func (s Secrets) CheckSigners() error {
	_, err := s.signers()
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

// Unwrap writes the content of a message to out. Its integrity is checked only at its end,
// so after an error what was written must be dropped. Signatures are left to Message.Verify.
func Unwrap(ctx context.Context, out io.Writer, file *io.SectionReader, secrets Secrets) (Message, error) {
	head, err := io.ReadAll(io.NewSectionReader(file, 0, headSize))
	switch {
	case err != nil:
		return Message{}, err
	case isClearSigned(head) && secrets.Signers == "":
		return Message{}, fault.Settingsf("the file is signed with PGP; add the sender's public key to the job's secrets as `pgp_signers`")
	case isClearSigned(head):
		return copyClearSigned(out, format.Stream(ctx, file))
	case secrets == (Secrets{}):
		return Message{}, fault.Settingsf("the file is PGP-encrypted; add `pgp_private_key` or `pgp_passphrase` to the job's secrets, " +
			"or `pgp_signers` if it is only signed")
	default:
		return decrypt(ctx, out, file, secrets)
	}
}

func decrypt(ctx context.Context, out io.Writer, file *io.SectionReader, secrets Secrets) (Message, error) {
	keys, err := secrets.unlock()
	if err != nil {
		return Message{}, err
	}
	source, err := dearmor(ctx, file)
	if err != nil {
		return Message{}, err
	}
	triedPassphrase := false
	prompt := func(_ []openpgp.Key, symmetric bool) ([]byte, error) {
		if triedPassphrase || !symmetric { // the library asks until it is given an error
			return nil, pgperrors.ErrKeyIncorrect
		}
		triedPassphrase = true
		return []byte(secrets.Passphrase), nil
	}
	var message Message
	details, err := openpgp.ReadMessage(source, keys, prompt, nil)
	if err == nil {
		message, err = copyMessage(ctx, out, details, secrets)
	}
	switch {
	case !format.IsDecodingError(err):
		return message, err
	case triedPassphrase:
		return Message{}, passphraseError(ctx, file)
	case !errors.Is(err, pgperrors.ErrKeyIncorrect):
		return Message{}, err
	case secrets.PrivateKey == "":
		return Message{}, fault.Settingsf("the file is encrypted to a PGP key; add `pgp_private_key` to the job's secrets")
	default:
		return Message{}, fault.Refusalf("the file is encrypted to another key; " +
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

func copyMessage(ctx context.Context, out io.Writer, details *openpgp.MessageDetails, secrets Secrets) (Message, error) {
	if !details.IsEncrypted && secrets.Signers == "" {
		return Message{}, fault.Refusalf("the PGP message is not encrypted, so its integrity cannot be checked; " +
			"encrypt it, send the plain file, or add `pgp_signers` to the job's secrets if it is signed")
	}
	_, err := io.Copy(out, format.Cancellable(ctx, details.UnverifiedBody))
	message := Message{Name: details.LiteralData.FileName, signatures: details.UnverifiedSignatures}
	if details.Signature != nil { // by the key that decrypted it
		message.signatures = append(message.signatures, details.Signature)
	}
	return message, err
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
