package jobstore

import (
	"bytes"
	"maps"
	"slices"

	"sluice/shared/job"
)

// SecretsToRemove returns the names of the secrets that can go with a job: its own and those that it shares, unless another job uses them.
func SecretsToRemove(name string, texts map[string][]byte) []string {
	secrets := []string{name}
	j, err := job.Parse(name, texts[name])
	if err == nil && j.SecretsName() != name {
		secrets = append(secrets, j.SecretsName())
	}
	isOther := func(user string) bool { return user != name }
	return slices.DeleteFunc(secrets, func(secret string) bool { return slices.ContainsFunc(UsersOf(secret, texts), isOther) })
}

// UsersOf returns the names of the jobs that use a secret, or may: a deleted secret cannot be had back,
// so a job that cannot be parsed counts if it has the name anywhere.
func UsersOf(secret string, texts map[string][]byte) []string {
	var users []string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		uses := name == secret || bytes.Contains(texts[name], []byte(secret))
		j, err := Parse(name, texts[name])
		if err == nil {
			uses = j.SecretsName() == secret
		}
		if uses {
			users = append(users, name)
		}
	}
	return users
}
