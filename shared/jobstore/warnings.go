package jobstore

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"sluice/shared/job"
	"sluice/shared/job/overlap"
)

// Warnings says what would keep a valid job from working, among the jobs that are or will be stored.
// It takes the job's secrets from the store.
func Warnings(ctx context.Context, stored Reader, j *job.Job, texts map[string][]byte) []string {
	if j.Paused() {
		return nil
	}
	warnings := []string{triggerWarning(j), secretsWarning(ctx, stored, j)}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		other, err := Parse(name, texts[name])
		if err == nil && name != j.Name && !other.Paused() {
			warnings = append(warnings, overlapWarning(j, other))
		}
	}
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

func triggerWarning(j *job.Job) string {
	if j.CanGetUploads() || !j.Next(time.Now()).IsZero() {
		return ""
	}
	return "nothing will trigger it: it has no schedule and gets no upload events, so it runs only with `sluice run`"
}

var pgpExtension = regexp.MustCompile(`(?i)\.(pgp|gpg)\$?$`)

func takesPGPFiles(j *job.Job) bool {
	for _, rule := range j.Rules {
		for _, m := range rule.Methods.All() {
			if pgpExtension.MatchString(m.FileMatchRegex) || pgpExtension.MatchString(m.Path) {
				return true
			}
		}
	}
	return false
}

// missingSecret returns the first that the job's settings call for and the secrets lack, or "".
func missingSecret(j *job.Job, secrets job.Secrets) string {
	switch {
	case j.Credentials.Type == job.SFTP && secrets.Password == "" && secrets.SSHKey == "":
		return "password or ssh_key"
	case j.Credentials.Endpoint != "" && secrets.AccessKeyID == "":
		return "access_key_id"
	case takesPGPFiles(j) && secrets.PGPPrivateKey == "" && secrets.PGPPassphrase == "" && secrets.PGPSigners == "":
		return "pgp_private_key"
	case j.Credentials.SecretsFrom != "" && secrets == job.Secrets{}:
		return "secret"
	default:
		return ""
	}
}

func secretsWarning(ctx context.Context, stored Reader, j *job.Job) string {
	if missingSecret(j, job.Secrets{}) == "" {
		return "" // it needs none, so there is no call to make
	}
	secrets, err := stored.Secrets(ctx, j.SecretsName())
	if err != nil {
		return "its secrets could not be checked: " + err.Error() // a role for CI may rightly be denied them
	}
	missing := missingSecret(j, secrets)
	switch {
	case missing == "":
		return ""
	case j.SecretsName() != j.Name:
		return fmt.Sprintf("it lacks its secrets: no %s is stored for %s, which secrets_from names", missing, j.SecretsName())
	default:
		return fmt.Sprintf("it lacks its secrets: no %s is stored; give one with `sluice job put FILE --secrets SECRETS_FILE`", missing)
	}
}

func overlapWarning(j, other *job.Job) string {
	const remedy = "narrow path or file_match_regex, or put both rules in one job"
	shared, found := overlap.Find(j, other)
	switch {
	case !found:
		return ""
	case shared.Removes:
		return fmt.Sprintf("it deletes or moves files that the job %s takes too, such as %q, so that job can miss them; %s",
			other.Name, shared.Example, remedy)
	case shared.OtherRemoves:
		return fmt.Sprintf("it takes files that the job %s deletes or moves, such as %q, so it can miss them; %s",
			other.Name, shared.Example, remedy)
	default:
		return fmt.Sprintf("it takes files that the job %s takes too, such as %q", other.Name, shared.Example)
	}
}
