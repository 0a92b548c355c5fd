package ledger

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"sluice/shared/changeset"
	"sluice/shared/fault"
	"sluice/shared/finding"
	"sluice/shared/store"
)

// Status is where a run stands.
type Status string

// A dry run is Planned. Stalled is a lasting fault: retries go on, unless the run has ended.
// A Held run has ended without a change, and its file waits for a person.
const (
	Planned    Status = "planned"
	Applying   Status = "applying"
	Stalled    Status = "stalled"
	Succeeded  Status = "succeeded"
	Failed     Status = "failed"
	Held       Status = "held"
	Superseded Status = "superseded"
	Abandoned  Status = "abandoned"
)

// Action is what a run does: its method's action, or a rollback.
type Action string

// The actions that the ledger treats apart from the rest.
const (
	ActionCatalog  Action = "catalog"
	ActionRollback Action = "rollback"
)

// Summary is what users are told of a run. Its JSON is part of the command line's and the events' contract.
type Summary struct {
	ID      string `json:"run"`
	Dataset string `json:"dataset"`
	Job     string `json:"job,omitempty"`
	File    string `json:"file"`
	Sheet   string `json:"sheet,omitempty"`
	Action  Action `json:"action"`
	Status  Status `json:"status"`
	changeset.Counts
	// Conflicts are the rejected rows that another writer changed between the plan and the write.
	Conflicts  int      `json:"conflicts,omitempty"`
	WriteUnits float64  `json:"write_units"`
	ReadUnits  float64  `json:"read_units"`
	Warnings   []string `json:"warnings"`
	Error      string   `json:"error"`
	// Code is the kind of error, if it has one.
	Code    fault.Code `json:"code,omitempty"`
	Started time.Time  `json:"started"`
	Ended   time.Time  `json:"ended,omitzero"`
	// Undoes and Retries name the run that a rollback, or a retry or an approval, is about.
	Undoes  string `json:"undoes,omitempty"`
	Retries string `json:"retries,omitempty"`
	// By is the person who started the run or decided on it, and Reason is what they said.
	By     string `json:"by,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Findings are why the run was held, or what a person approved.
	Findings []finding.Finding `json:"findings,omitempty"`
	// FollowedBy is the run that ended a hold: another of the same file, or a newer snapshot.
	FollowedBy string `json:"followed_by,omitempty"`
	// ValuesChanged are the changes in columns with on_change: alert.
	ValuesChanged []finding.Finding `json:"values_changed,omitempty"`
	// Sensitive are the columns whose values Masked hides, and SensitiveKey says that the key is made from one.
	Sensitive    []string `json:"sensitive,omitempty"`
	SensitiveKey bool     `json:"sensitive_key,omitempty"`
	// Purged means that the run's files, plan, notes and messages have been removed.
	Purged bool `json:"purged,omitempty"`
}

// SetStatus gives the run a status, and the error behind it if there is one.
func (s *Summary) SetStatus(status Status, cause error) {
	s.Status = status
	s.Code = fault.CodeOf(cause)
	s.Error = ""
	if cause != nil {
		s.Error = Clip(cause.Error())
	}
}

// Warn adds the warnings that are new, as far as they fit in the ledger.
func (s *Summary) Warn(warnings ...string) {
	const most = 50
	for _, warning := range warnings {
		warning = Clip(warning)
		if len(s.Warnings) == most {
			warning = "further warnings are not kept"
		}
		if len(s.Warnings) <= most && !slices.Contains(s.Warnings, warning) {
			s.Warnings = append(s.Warnings, warning)
		}
	}
}

// Run is one file's import into one dataset, or one rollback. It holds all that is needed to finish it.
type Run struct {
	Summary
	Number int             `json:"number"`
	Table  store.TableName `json:"table"`
	Origin Origin          `json:"origin,omitzero"`
	// Before and After are the dataset around the run. A run that changes nothing has neither.
	Before State `json:"before,omitzero"`
	After  State `json:"after,omitzero"`

	Plan changeset.Ref `json:"plan,omitzero"`
	// Notes is the blob that accounts for the rows rejected, skipped or left out.
	Notes string `json:"notes,omitempty"`
	// Todo are the changes that DynamoDB has not yet confirmed.
	Todo []Span `json:"todo,omitempty"`
	// MaxWriteUnits and MaxReadUnits are the rule's, and zero for the defaults, which follow the table's capacity.
	MaxWriteUnits int `json:"max_write_units,omitempty"`
	MaxReadUnits  int `json:"max_read_units,omitempty"`
	// WriteCapacity is the table's when the run was planned.
	WriteCapacity int           `json:"write_capacity,omitempty"`
	Indexes       []store.Index `json:"indexes,omitempty"`
	// Reindex means that the table's indexes may not be as Indexes says.
	Reindex bool `json:"reindex,omitempty"`

	// SuspectedPart marks the refusal of a snapshot that seems to be one part of several.
	SuspectedPart bool `json:"scattered,omitempty"`
	// TableRecreated marks a run abandoned because its table was deleted and made again. Its file is imported again.
	TableRecreated bool `json:"void,omitempty"`
	Alerted        bool `json:"alerted,omitempty"`
}

// Origin is where a run's rows came from.
type Origin struct {
	Files    []KeptFile `json:"files,omitempty"`
	Position Position   `json:"position,omitzero"`
	Order    Order      `json:"order,omitzero"`
	Snapshot bool       `json:"snapshot,omitempty"`
	// Root is job.Credentials.Root of the job. An earlier release did not note it.
	Root string `json:"root,omitempty"`
	// Rule is the rule's dataset_name. MethodID and RuleDigest go into the files' outcomes.
	Rule       string `json:"rule,omitempty"`
	MethodID   string `json:"slot,omitempty"`
	RuleDigest string `json:"settings,omitempty"`
	// UsedPGPSecrets means that the files were read with a key, a passphrase or signers, which the run does not keep.
	UsedPGPSecrets bool `json:"used_pgp_secrets,omitempty"`
	// RuleJSON is the rule with only the method used. It is kept for a run that may be retried.
	RuleJSON json.RawMessage `json:"used,omitempty"`
}

// KeptFile is a version of a file, and the blob that holds a copy.
type KeptFile struct {
	Path    string `json:"path"`
	Version string `json:"version,omitempty"`
	Blob    string `json:"blob,omitempty"`
	// Size and Modified are not known in format 1.
	Size     int64     `json:"size,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
}

// SHA256 returns the digest of the file's content in hex, or "" if no copy was kept.
func (f KeptFile) SHA256() string { return strings.TrimPrefix(f.Blob, store.FileBlobs) }

// Wrote reports whether the dataset's table holds some or all of the ended run's changes.
func (r *Run) Wrote() bool {
	return (r.Status == Succeeded || r.Status == Abandoned) && !r.TableRecreated
}

// Outcome returns the ended run as its files remember it.
func (r *Run) Outcome() Outcome {
	return Outcome{
		MethodID:   r.Origin.MethodID,
		Dataset:    r.Dataset,
		Sheet:      r.Sheet,
		RuleDigest: r.Origin.RuleDigest,
		Number:     r.Number,
		Status:     r.Status,
	}
}
