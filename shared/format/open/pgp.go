package open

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

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/job"
)

const armorMagic = "-----BEGIN PGP MESSAGE-----"

var pgpExtensions = []string{".pgp", ".gpg", ".asc"}

// openPGP decrypts a message. The last read fails if the message was changed.
func openPGP(ctx context.Context, outer *layer, in Input) (io.Reader, string, error) {
	if in.Secrets.PGPPrivateKey == "" && in.Secrets.PGPPassphrase == "" {
		return nil, "", fault.Refusalf("the file is PGP-encrypted; add `pgp_private_key` or `pgp_passphrase` to the job's secrets")
	}
	keys, err := unlockKeys(in.Secrets)
	if err != nil {
		return nil, "", settingsError{err}
	}
	var source io.Reader = bufio.NewReaderSize(format.Stream(ctx, outer.content), 64<<10)
	if isBinary := len(outer.head) > 0 && outer.head[0]&0x80 != 0; !isBinary {
		block, err := armor.Decode(source)
		if err != nil {
			return nil, "", err
		}
		source = block.Body
	}
	asked := false
	message, err := openpgp.ReadMessage(source, keys, func(_ []openpgp.Key, symmetric bool) ([]byte, error) {
		if asked || !symmetric { // the library asks until it is given an error
			return nil, pgperrors.ErrKeyIncorrect
		}
		asked = true
		return []byte(in.Secrets.PGPPassphrase), nil
	}, nil)
	switch {
	case err != nil && asked:
		return nil, "", format.Blame(err, "`pgp_passphrase` does not decrypt the file, or the file is damaged")
	case errors.Is(err, pgperrors.ErrKeyIncorrect):
		return nil, "", fault.Refusalf("the file is encrypted to another key; set `pgp_private_key` to that key, or give the sender the right public key")
	case err != nil:
		return nil, "", err
	case !message.IsEncrypted:
		return nil, "", fault.Refusalf("the PGP message is not encrypted, so its integrity cannot be checked; encrypt it, or send the plain file")
	}
	return message.UnverifiedBody, outer.innerName(pgpExtensions, message.LiteralData.FileName), nil
}

// settingsError is the job's fault, not the file's, so it must not become a refusal.
type settingsError struct{ error }

func unlockKeys(secrets job.Secrets) (openpgp.EntityList, error) {
	if secrets.PGPPrivateKey == "" {
		return nil, nil
	}
	// The library's errors are left out, as they could quote the key.
	keys, err := openpgp.ReadArmoredKeyRing(strings.NewReader(secrets.PGPPrivateKey))
	if err != nil || len(keys) == 0 || keys[0].PrivateKey == nil {
		return nil, errors.New("`pgp_private_key` is not an armored PGP private key; export it with gpg --armor --export-secret-keys")
	}
	for _, key := range keys {
		if key.DecryptPrivateKeys([]byte(secrets.PGPPassphrase)) != nil {
			return nil, fmt.Errorf("`pgp_passphrase` does not unlock the key %s in `pgp_private_key`", key.PrimaryKey.KeyIdString())
		}
	}
	return keys, nil
}
