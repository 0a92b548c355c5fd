package pgp

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	ft "sluice/internal/formattest"
)

// FuzzClearSigned checks that whatever verifies is the signed text, but for tabs at the ends of its lines.
func FuzzClearSigned(f *testing.F) {
	const text = "id,name\n-1,Acme"
	// Each of the fuzzer's processes must make the same key.
	config := &packet.Config{
		Algorithm: packet.PubKeyAlgoEdDSA,
		Rand:      rand.NewChaCha8([32]byte{}),
		Time:      func() time.Time { return time.Unix(1e9, 0) },
	}
	key, err := openpgp.NewEntity("test", "", "", config)
	ft.Must(f, err)
	var public, signed bytes.Buffer
	armored, err := armor.Encode(&public, openpgp.PublicKeyType, nil)
	ft.Must(f, err)
	ft.Must(f, errors.Join(key.Serialize(armored), armored.Close()))
	signer, err := clearsign.Encode(&signed, key.PrivateKey, config)
	ft.Must(f, err)
	_, err = io.WriteString(signer, text)
	ft.Must(f, errors.Join(err, signer.Close()))

	secrets := Secrets{Signers: public.String()}
	f.Add(signed.String())
	f.Fuzz(func(t *testing.T, file string) {
		var content strings.Builder
		message, err := Unwrap(t.Context(), &content, ft.File(file), secrets)
		if err == nil {
			err = message.Verify(t.Context(), ft.File(content.String()), secrets)
		}
		if file == signed.String() {
			ft.Must(t, err)
		}
		if err != nil {
			return
		}
		var lines []string
		for line := range strings.Lines(content.String()) {
			lines = append(lines, strings.TrimRight(line, unsignedSpace+"\n"))
		}
		ft.Equal(t, strings.Join(lines, "\n"), text)
	})
}
