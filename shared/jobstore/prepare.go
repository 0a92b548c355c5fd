package jobstore

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/job"
)

// InheritHostKey gives a job file without a host_key the one that the stored job of its name has for that server.
// It reports whether the two then have the same credentials.
func InheritHostKey(ctx context.Context, jobs Reader, j *job.Job) (same bool, err error) {
	text, err := jobs.Text(ctx, j.Name)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	stored, err := job.Parse(j.Name, text)
	if fault.IsSettings(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	inheritHostKey(stored.Credentials, &j.Credentials)
	return stored.Credentials == j.Credentials, nil
}

func inheritHostKey(was job.Credentials, now *job.Credentials) {
	if now.HostKey == "" && now.SameServer(was) {
		now.HostKey = was.HostKey
	}
}

// MakePathsAbsolute makes a local job's folders absolute, so that it finds them from any working directory.
func MakePathsAbsolute(j *job.Job) error {
	if j.Credentials.Type != job.Local {
		return nil
	}
	var paths []*string
	for _, rule := range j.Rules {
		for _, method := range rule.Methods.All() {
			patterns := slices.Concat(method.PathPattern.Allow, method.PathPattern.Deny)
			if !filepath.IsAbs(method.Path) && slices.ContainsFunc(patterns, func(p string) bool { return !strings.HasPrefix(p, ".*") }) {
				return fault.Settingsf("a stored job's path is absolute, so path_pattern would no longer match as it does in %q; "+
					"write both for the absolute path, or start each pattern with .*", method.Path)
			}
			paths = append(paths, &method.Path)
		}
		for _, actions := range [][]job.ResultAction{rule.ResultActions.Success, rule.ResultActions.Failure} {
			for i := range actions {
				if actions[i].Type == job.MoveFile {
					paths = append(paths, &actions[i].Path)
				}
			}
		}
	}
	for _, path := range paths {
		absolute, err := filepath.Abs(*path)
		if err != nil {
			return err
		}
		*path = filepath.ToSlash(absolute)
	}
	_, err := job.Parse(j.Name, j.JSON()) // two spellings may now be one folder
	return err
}
