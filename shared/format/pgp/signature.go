package pgp

import (
	"bytes"
	"context"
	"crypto"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"sluice/shared/fault"
	"sluice/shared/format"
)

const (
	// clockSkew is how far a signer's clock may run ahead.
	clockSkew = 10 * time.Minute
	// maxSignatures bounds the work, as each one by a known key takes a pass over the content.
	maxSignatures = 16
)

var weakHashes = []crypto.Hash{crypto.MD5, crypto.SHA1, crypto.RIPEMD160}

// Message is what a message holds besides its content.
type Message struct {
	// Name is the file name that is stored in it. No signature covers that.
	Name string

	signatures    []*packet.Signature
	isClearSigned bool
}

// IsSigned reports whether anyone has signed the message.
func (m Message) IsSigned() bool { return len(m.signatures) > 0 }

// Unsigned refuses a file that needs a signature and has none.
func Unsigned() error {
	return fault.Refusalf("the file is not signed, but `pgp_signers` requires a signature; have the sender sign it with PGP")
}

// signers leaves out the library's errors, as they could quote the secret.
func (s Secrets) signers() (openpgp.EntityList, error) {
	if s.Signers == "" {
		return nil, nil
	}
	const begin = "-----BEGIN "
	unusable := fault.Settingsf("`pgp_signers` must be armored PGP public keys that can sign, one after another; " +
		"export them with gpg --armor --export")
	var all openpgp.EntityList
	for _, block := range strings.Split(s.Signers, begin)[1:] {
		keys, err := openpgp.ReadArmoredKeyRing(strings.NewReader(begin + block))
		if err != nil || len(keys) == 0 || slices.ContainsFunc(keys, isNoSigner) {
			return nil, unusable
		}
		all = append(all, keys...)
	}
	if len(all) == 0 {
		return nil, unusable
	}
	return all, nil
}

// isNoSigner is true of a private key, and of one that was never meant to sign. Expiry is checked with each signature.
func isNoSigner(key *openpgp.Entity) bool {
	ring := openpgp.EntityList{key}
	signs := func(public *packet.PublicKey) bool {
		return len(ring.KeysByIdUsage(public.KeyId, packet.KeyFlagSign)) > 0
	}
	subkeySigns := slices.ContainsFunc(key.Subkeys, func(subkey openpgp.Subkey) bool { return signs(subkey.PublicKey) })
	return key.PrivateKey != nil || !signs(key.PrimaryKey) && !subkeySigns
}

// Verify returns a refusal unless one of the signers has signed content, which is what Unwrap wrote.
// The library checks only one of a message's signatures as it reads, so each is checked here as a detached one.
func (m Message) Verify(ctx context.Context, content *io.SectionReader, secrets Secrets) error {
	signers, err := secrets.signers()
	if err != nil {
		return err
	}
	if len(m.signatures) > maxSignatures {
		return fault.Refusalf("the file has more than the limit of %d signatures; have it signed with fewer keys", maxSignatures)
	}
	refusal := Unsigned()
	isByKnownKey := false
	for _, signature := range m.signatures {
		var issuer uint64
		if signature.IssuerKeyId != nil {
			issuer = *signature.IssuerKeyId
		}
		copies := signers.KeysById(issuer)
		if len(copies) == 0 {
			if !isByKnownKey {
				refusal = fault.Refusalf("the file is signed by the key %016X, which is not in `pgp_signers`; "+
					"add its public key if it is the sender's", issuer)
			}
			continue
		}
		isByKnownKey = true
		signed := format.Stream(ctx, content)
		if m.isClearSigned {
			signed = newCanonicalText(signed)
		}
		refusal = explain(verify(signature, copies, signed), issuer)
		if !fault.IsRefusal(refusal) {
			return refusal
		}
	}
	return refusal
}

var errWeakHash = errors.New("weak hash")

// verify checks a signature against the copies of its key. They differ if the key was exported again
// after it was extended or revoked: the newest counts, but a revocation in any rules all out.
func verify(signature *packet.Signature, copies []openpgp.Key, signed io.Reader) error {
	now := time.Now().Add(clockSkew)
	if slices.ContainsFunc(copies, func(key openpgp.Key) bool { return key.Entity.Revoked(now) || key.Revoked(now) }) {
		return pgperrors.ErrKeyRevoked
	}
	if slices.Contains(weakHashes, signature.Hash) {
		return errWeakHash
	}
	newest := slices.MaxFunc(copies, func(a, b openpgp.Key) int { return selfSignedAt(a).Compare(selfSignedAt(b)) })
	var detached bytes.Buffer
	if err := signature.Serialize(&detached); err != nil {
		return err
	}
	config := &packet.Config{Time: func() time.Time { return now }}
	_, _, err := openpgp.VerifyDetachedSignature(openpgp.EntityList{newest.Entity}, signed, &detached, config)
	return err
}

func selfSignedAt(key openpgp.Key) time.Time {
	if key.SelfSignature == nil {
		return time.Time{}
	}
	return key.SelfSignature.CreationTime
}

func explain(err error, issuer uint64) error {
	switch {
	case !format.IsDecodingError(err):
		return err
	case errors.Is(err, pgperrors.ErrKeyRevoked):
		return fault.Refusalf("the file is signed by the key %016X, which is revoked; have it signed with a valid key", issuer)
	case errors.Is(err, pgperrors.ErrKeyExpired):
		return fault.Refusalf("the file is signed by the key %016X, which has expired; "+
			"put the sender's renewed public key in `pgp_signers`", issuer)
	case errors.Is(err, pgperrors.ErrSignatureExpired):
		return fault.Refusalf("the signature by the key %016X has expired, or is dated in the future; have the file signed again", issuer)
	case errors.Is(err, errWeakHash):
		return fault.Refusalf("the signature by the key %016X uses SHA-1 or an older hash, which can be forged; "+
			"have the file signed with SHA-256", issuer)
	default:
		return fault.Refusalf("the signature by the key %016X does not match, so the file has changed since it was signed; send it again", issuer)
	}
}
