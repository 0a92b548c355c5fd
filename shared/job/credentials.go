package job

import (
	"cmp"
	"net/url"
	"strings"
)

// Storage is a kind of place where files arrive.
type Storage string

// The kinds of storage.
const (
	SFTP  Storage = "sftp"
	S3    Storage = "s3"
	Local Storage = "local"
)

// Credentials says where a job's files are. It holds nothing secret.
type Credentials struct {
	Type             Storage `json:"type" doc:"The kind of storage. local works only on the command line."`
	Host             string  `json:"host,omitempty" doc:"SFTP: the server's name or address."`
	Port             int     `json:"port,omitempty" min:"1" max:"65535" doc:"SFTP: the port. Default: 22."`
	Username         string  `json:"username,omitempty" doc:"SFTP: the account."`
	HostKey          string  `json:"host_key,omitempty" doc:"SFTP: any of the server's keys, as a SHA256: fingerprint, a public key or a known_hosts line. No credentials are sent to a server that does not have this key."`
	LegacyAlgorithms bool    `json:"legacy_algorithms,omitempty" doc:"SFTP: also offer CBC ciphers and SHA-1 key exchanges, which are weak, for a server that has nothing better."`
	Bucket           string  `json:"bucket_name,omitempty" doc:"S3: the bucket's name."`
	Region           string  `json:"region,omitempty" doc:"S3: the bucket's region. Default: looked up in S3."`
	RoleARN          string  `json:"role_arn,omitempty" doc:"S3: a role to assume."`
	ExternalID       string  `json:"external_id,omitempty" doc:"S3: the external ID that role_arn's owner requires."`
	Endpoint         string  `json:"endpoint,omitempty" doc:"S3: the URL of a compatible store."`
	SecretsFrom      string  `json:"secrets_from,omitempty" doc:"The name of another job whose secrets this job uses instead of its own. They stay stored while any job uses them."`
}

// SecretsName is the name under which the job's secrets are stored.
func (j *Job) SecretsName() string { return cmp.Or(j.Credentials.SecretsFrom, j.Name) }

// LocalRoot is the Root of this computer's files.
const LocalRoot = "file://"

// Root names the place that a job's paths are in: s3://BUCKET, sftp://HOST or LocalRoot.
func (c Credentials) Root() string {
	switch c.Type {
	case S3:
		return "s3://" + c.Bucket
	case SFTP:
		return "sftp://" + strings.ToLower(c.Host)
	default:
		return LocalRoot
	}
}

// Secrets are kept apart from the job, and never printed.
type Secrets struct {
	Type             Storage `json:"type,omitempty" doc:"Accepted and not used."`
	Password         string  `json:"password,omitempty" doc:"SFTP: the password, also for keyboard-interactive login."`
	SSHKey           string  `json:"ssh_key,omitempty" doc:"SFTP: the private key, in OpenSSH or PEM form."`
	SSHKeyPassphrase string  `json:"ssh_key_passphrase,omitempty" doc:"SFTP: the passphrase of ssh_key."`
	AccessKeyID      string  `json:"access_key_id,omitempty" doc:"S3: an access key. Without one the caller's role is used."`
	SecretAccessKey  string  `json:"secret_access_key,omitempty" doc:"S3: the secret of access_key_id."`
	PGPPrivateKey    string  `json:"pgp_private_key,omitempty" doc:"The armored key that decrypts PGP files."`
	PGPPassphrase    string  `json:"pgp_passphrase,omitempty" doc:"The passphrase of pgp_private_key."`
	PGPSigners       string  `json:"pgp_signers,omitempty" doc:"Armored public keys. A file is imported only if one of them signed it."`
}

func (p *problems) checkCredentials(at settingPath, c Credentials) {
	if c.Type == "" {
		p.addf(at.key("type"), "missing; say where the files are: sftp, s3 or local")
		return
	}
	for _, s := range []struct {
		name          string
		of            Storage
		set, required bool
	}{
		{name: "host", of: SFTP, set: c.Host != "", required: true},
		{name: "username", of: SFTP, set: c.Username != "", required: true},
		{name: "port", of: SFTP, set: c.Port != 0},
		{name: "host_key", of: SFTP, set: c.HostKey != ""},
		{name: "legacy_algorithms", of: SFTP, set: c.LegacyAlgorithms},
		{name: "bucket_name", of: S3, set: c.Bucket != "", required: true},
		{name: "region", of: S3, set: c.Region != ""},
		{name: "role_arn", of: S3, set: c.RoleARN != ""},
		{name: "external_id", of: S3, set: c.ExternalID != ""},
		{name: "endpoint", of: S3, set: c.Endpoint != ""},
	} {
		if s.of == c.Type && s.required && !s.set {
			p.addf(at.key(s.name), "missing; type %s needs it", c.Type)
		} else if s.of != c.Type && s.set {
			p.addf(at.key(s.name), "only for type %s; remove it or change type", s.of)
		}
	}
	if c.SecretsFrom != "" && CheckName(c.SecretsFrom) != nil {
		p.addf(at.key("secrets_from"), "give the name of the job that has the secrets, not a path or an ARN")
	}
	// These values are not quoted, since a URL may hold a password.
	if notJustHost.MatchString(c.Host) {
		p.addf(at.key("host"), "give only the server's name, as in sftp.example.com; port, username and path are settings of their own")
	}
	if strings.ContainsAny(c.Bucket, "/: ") {
		p.addf(at.key("bucket_name"), "give only the bucket's name, without s3://; a folder goes in the method's path")
	}
	if c.RoleARN != "" && !roleARN.MatchString(c.RoleARN) {
		p.addf(at.key("role_arn"), "not a role's ARN; write it as arn:aws:iam::123456789012:role/name")
	}
	if c.Type == S3 && c.ExternalID != "" && c.RoleARN == "" {
		p.addf(at.key("external_id"), "only for a role; give role_arn too, or remove it")
	}
	if c.Endpoint != "" && !isEndpoint(c.Endpoint) {
		p.addf(at.key("endpoint"), "give a URL without credentials, as in https://storage.example.com")
	}
}

func isEndpoint(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && u.User == nil && (u.Scheme == "https" || u.Scheme == "http")
}

// SameServer reports whether the two have one SFTP host and port.
func (c Credentials) SameServer(other Credentials) bool {
	const sshPort = 22
	return strings.EqualFold(c.Host, other.Host) && cmp.Or(c.Port, sshPort) == cmp.Or(other.Port, sshPort)
}
