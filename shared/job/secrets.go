package job

import (
	"fmt"
	"io"
	"log/slog"
	"reflect"
)

// Mask stands for a secret that is not shown, or is to be kept as it is stored.
const Mask = "__change_me__"

const withheld = "(secrets withheld)"

// ParseSecrets reads a secrets file. Its error is a settings fault that quotes nothing of the file.
func ParseSecrets(text []byte) (Secrets, error) {
	var s Secrets
	d := decoder{problems: newProblems(), secret: true}
	d.decodeFile(text, reflect.ValueOf(&s).Elem())
	if s.AccessKeyID != "" && s.SecretAccessKey == "" {
		d.addf("secret_access_key", "missing; access_key_id needs it")
	}
	if s.AccessKeyID == "" && s.SecretAccessKey != "" {
		d.addf("access_key_id", "missing; secret_access_key needs it")
	}
	if err := d.err("secrets"); err != nil {
		return Secrets{}, err
	}
	return s, nil
}

func (s *Secrets) values() []*string {
	return []*string{
		&s.Password, &s.SSHKey, &s.SSHKeyPassphrase, &s.AccessKeyID, &s.SecretAccessKey,
		&s.PGPPrivateKey, &s.PGPPassphrase, &s.PGPSigners,
	}
}

// Masked returns the secrets with Mask for each one that is set.
func (s Secrets) Masked() Secrets {
	for _, value := range s.values() {
		if *value != "" {
			*value = Mask
		}
	}
	return s
}

// Over returns the secrets with the stored value for each one that is Mask.
func (s Secrets) Over(stored Secrets) Secrets {
	if s.Type == Mask {
		s.Type = stored.Type
	}
	for i, value := range s.values() {
		if *value == Mask {
			*value = *stored.values()[i]
		}
	}
	return s
}

// Format keeps the secrets out of anything that fmt prints.
func (Secrets) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, withheld) }

// LogValue keeps the secrets out of logs.
func (Secrets) LogValue() slog.Value { return slog.StringValue(withheld) }
