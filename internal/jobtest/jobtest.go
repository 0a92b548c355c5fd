// Package jobtest has what the tests of storing and running jobs share.
package jobtest

import (
	"fmt"
	"strings"
	"testing"

	"sluice/shared/fault"
	"sluice/shared/job"
)

// OnBucket returns a job that replaces the dataset d with the files of a bucket whose names match.
func OnBucket(t *testing.T, name, regex string) *job.Job {
	t.Helper()
	j, err := job.Parse(name, fmt.Appendf(nil, `{"credentials": {"type": "s3", "bucket_name": "inbox"}, "import_rules": [
		{"dataset_name": "d", "import_methods": {"replace_method": {"file_match_regex": %q}}}]}`, regex))
	if err != nil {
		t.Fatal(err)
	}
	return j
}

// WantSettingsError fails the test unless err is a fault in the settings that names the cause.
func WantSettingsError(t *testing.T, err error, cause string) {
	t.Helper()
	if !fault.IsSettings(err) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a settings error about %q", err, cause)
	}
}
