package open

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	v2 "github.com/ProtonMail/go-crypto/openpgp/v2"

	ft "sluice/internal/formattest"
	"sluice/shared/format/pgp"
)

func publicKey(t *testing.T, key *openpgp.Entity) string {
	var public bytes.Buffer
	ft.Must(t, key.Serialize(&public))
	return armored(t, openpgp.PublicKeyType, public.String()) + "\n"
}

func signed(t *testing.T, content string, signer *openpgp.Entity, config *packet.Config) string {
	return through(t, content, func(w io.Writer) (io.WriteCloser, error) {
		return openpgp.Sign(w, signer, &openpgp.FileHints{IsBinary: true}, config)
	})
}

func clearSigned(t *testing.T, content string, signer *openpgp.Entity) string {
	return through(t, content, func(w io.Writer) (io.WriteCloser, error) { return clearsign.Encode(w, signer.PrivateKey, nil) }) + "\n"
}

func signedByAll(t *testing.T, content string, signers ...*openpgp.Entity) string {
	var all []*v2.Entity
	for _, signer := range signers {
		var private bytes.Buffer
		ft.Must(t, signer.SerializePrivateWithoutSigning(&private, nil))
		key, err := v2.ReadEntity(packet.NewReader(&private))
		ft.Must(t, err)
		all = append(all, key)
	}
	return through(t, content, func(w io.Writer) (io.WriteCloser, error) { return v2.Sign(w, all, nil, nil) })
}

func TestOnlyWhatASignerSignedIsRead(t *testing.T) {
	key, secrets := newKey(t, "")
	sender, _ := newKey(t, "")
	colleague, _ := newKey(t, "")
	stranger, _ := newKey(t, "")
	secrets.Signers = publicKey(t, colleague) + publicKey(t, sender)
	ft.Must(t, secrets.Check())
	clear := clearSigned(t, table, sender)

	for name, content := range map[string]string{
		"encrypted.csv.pgp":       encrypted(t, table, key, sender),
		"signed.csv.gpg":          signed(t, table, colleague, nil),
		"armored.csv.asc":         armored(t, "PGP MESSAGE", signed(t, table, sender, nil)),
		"clear.csv.asc":           clear,
		"unannounced.csv":         clear,
		"from-windows.csv":        "\uFEFF" + strings.ReplaceAll(clear, "\n", "\r\n"),
		"spaces-added.csv":        strings.Replace(clear, "Acme", "Acme  ", 1),
		"packed-first.zip.pgp":    signed(t, zipped(t, "a.csv", table), sender, nil),
		"packed-after.zip":        zipped(t, "a.csv.asc", clear),
		"encrypted-after.csv.pgp": encrypted(t, clear, key, nil),
		"first-of-two.csv.pgp":    signedByAll(t, table, sender, stranger),
		"second-of-two.csv.pgp":   signedByAll(t, table, stranger, sender),
	} {
		t.Run(name, func(t *testing.T) {
			read(t, content, input{Name: name, Options: Options{PGP: secrets}}).Want(t, tableRows...)
		})
	}

	literal := through(t, table, func(w io.Writer) (io.WriteCloser, error) { return packet.SerializeLiteral(nopCloser{w}, true, "", 0) })
	signatureAt := strings.Index(clear, "-----BEGIN PGP SIGNATURE")
	for name, c := range map[string]struct{ content, want string }{
		"plain.csv":          {table, "not signed"},
		"nothing.csv":        {"", "not signed"},
		"plain.csv.gz":       {gzipped(t, "", table), "not signed"},
		"plain.zip":          {zipped(t, "a.csv", table), "not signed"},
		"encrypted.csv.pgp":  {encrypted(t, table, key, nil), "not signed"},
		"literal.csv.pgp":    {literal, "not signed"},
		"stranger.csv.pgp":   {encrypted(t, table, key, stranger), stranger.PrimaryKey.KeyIdString() + ", which is not in `pgp_signers`"},
		"own-key.csv.pgp":    {encrypted(t, table, key, key), "not in `pgp_signers`"},
		"stranger.csv.asc":   {clearSigned(t, table, stranger), "not in `pgp_signers`"},
		"changed.csv.asc":    {strings.Replace(clear, "Acme", "Evil", 1), "does not match"},
		"changed.csv.pgp":    {strings.Replace(signed(t, table, sender, nil), "Acme", "Evil", 1), "does not match"},
		"before.csv.asc":     {table + clear, "outside"},
		"before.csv":         {table + clear, "not signed"},
		"after.csv":          {clear + "2,Evil\n", "outside"},
		"in-header.csv":      {strings.Replace(clear, "Hash:", "2,Evil\nHash:", 1), "outside"},
		"twice.csv":          {clear + clearSigned(t, table, stranger), "outside"},
		"appended.csv.gz":    {gzipped(t, "", clear) + gzipped(t, "", "2,Evil\n"), "outside"},
		"no-signature.csv":   {clear[:signatureAt], "cut short"},
		"half-signature.csv": {clear[:signatureAt+60], "cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			ft.Refused(t, read(t, c.content, input{Name: name, Options: Options{PGP: secrets}}).Err, c.want)
		})
	}

	ft.SettingsFault(t, read(t, clear, input{Name: "in.csv"}).Err, "`pgp_signers`")
	secrets = pgp.Secrets{Signers: secrets.Signers}
	wantWholeOrRefused(t, signed(t, table, sender, nil), input{Name: "in.csv.pgp", Options: Options{PGP: secrets}})
	tabs := strings.Replace(clearSigned(t, "a\tb\n-1\n", sender), "- -1", "- -1\t", 1) // as gpg keeps it
	read(t, tabs, input{Name: "in.tsv", Options: Options{PGP: secrets}}).Want(t, "1: a|b", "2: -1|")
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

func TestSignaturesThatNoLongerCount(t *testing.T) {
	with := func(content, signers string) ft.Result {
		return read(t, content, input{Name: "in.csv.pgp", Options: Options{PGP: pgp.Secrets{Signers: signers}}})
	}
	at := func(moment time.Time) *packet.Config {
		return &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA, Time: func() time.Time { return moment }}
	}
	lastYear := at(time.Now().AddDate(-1, 0, 0))
	lastYear.KeyLifetimeSecs = 3600
	expired, err := openpgp.NewEntity("test", "", "", lastYear)
	ft.Must(t, err)
	ft.Refused(t, with(signed(t, table, expired, lastYear), publicKey(t, expired)).Err, "has expired")

	key, _ := newKey(t, "")
	valid := publicKey(t, key)
	message := signed(t, table, key, nil)
	with(signed(t, table, key, at(time.Now().Add(time.Minute))), valid).Want(t, tableRows...)
	ft.Refused(t, with(signed(t, table, key, at(time.Now().Add(time.Hour))), valid).Err, "in the future")
	ft.Must(t, key.RevokeKey(packet.KeyCompromised, "", nil))
	ft.Refused(t, with(message, publicKey(t, key)).Err, "revoked")
	ft.Refused(t, with(message, valid+publicKey(t, key)).Err, "revoked")
}

func TestBadSignersAreASettingsFault(t *testing.T) {
	key, secrets := newKey(t, "")
	valid := publicKey(t, key)
	for _, signers := range []string{"hunter2", " ", secrets.PrivateKey, valid[:len(valid)/2], valid + valid[:len(valid)/2]} {
		wrong := pgp.Secrets{Signers: signers}
		ft.SettingsFault(t, wrong.Check(), "^`pgp_signers`")
		ft.SettingsFault(t, read(t, table, input{Name: "in.csv", Options: Options{PGP: wrong}}).Err, "^`pgp_signers`")
	}
}
