package inbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/finding"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/source"
	"sluice/shared/store"
)

// Retry imports a file again that was refused, held, abandoned or superseded, under its job's settings as they are now.
// The file keeps its place in the dataset's order, unless it was superseded: then it counts as the newest.
func (p *Poller) Retry(ctx context.Context, id string, options run.Options) ([]run.Result, error) {
	return p.Runner.Do(ctx, options.DryRun, func(ctx context.Context, session *run.Session) error {
		earlier, err := session.Runner.Ledger.Run(ctx, id)
		if err != nil {
			return err
		}
		if err := checkRetriable(ctx, session.Runner.Ledger, earlier); err != nil {
			return err
		}
		if !slices.ContainsFunc(earlier.Origin.Files, func(f ledger.KeptFile) bool { return f.Blob == "" }) {
			in, err := p.inputFromCopy(ctx, session, earlier)
			if err != nil {
				return err
			}
			return importAgain(ctx, session, in, earlier, options)
		}
		// Without a copy there was no result action, so the file is still where it was.
		if earlier.Status == ledger.Superseded {
			return p.retryFromSource(ctx, session, earlier, options)
		}
		if earlier.Job == "" || options.DryRun {
			return fault.Settingsf("no copy of %s was kept with run %s; import the file itself", earlier.File, id)
		}
		if err := session.Runner.Ledger.ReopenFiles(ctx, earlier, func(f *ledger.File) { f.Forget(earlier) }); err != nil {
			return err
		}
		return p.passes(ctx, session, earlier.Job)
	})
}

func checkRetriable(ctx context.Context, l *ledger.Ledger, earlier ledger.Run) error {
	switch {
	case earlier.Ended.IsZero():
		return fault.Settingsf("run %s is unfinished; `sluice resume` finishes it", earlier.ID)
	case earlier.Status == ledger.Succeeded || earlier.Action == ledger.ActionRollback:
		return fault.Settingsf("run %s (%s, %s) has no refused file to import again", earlier.ID, earlier.Action, earlier.Status)
	case earlier.Status == ledger.Held:
		_, err := run.OpenHold(ctx, l, earlier.ID)
		return err
	default:
		return nil
	}
}

func importAgain(ctx context.Context, session *run.Session, in run.Input, earlier ledger.Run, options run.Options) error {
	in.Force = options.Force
	in.AsNewest = earlier.Status == ledger.Superseded || options.Force && isDisputed(earlier)
	if earlier.Code == fault.WrongChecksum { // the copy is as it was
		in.Check = func() error { return earlier.Code.Refusalf("%s", earlier.Error) }
	}
	if earlier.Status == ledger.Held {
		in.Findings = slices.DeleteFunc(slices.Clone(earlier.Findings), func(f finding.Finding) bool {
			return f.Kind != finding.MixedParts && f.Kind != finding.SlowParts
		})
	}
	return session.Import(ctx, in)
}

// inputOfRun asks for the run's files again. The caller gives each a way to be fetched.
func (p *Poller) inputOfRun(ctx context.Context, session *run.Session, earlier ledger.Run) (run.Input, error) {
	m, secrets, err := p.currentMethod(ctx, earlier)
	if err != nil {
		return run.Input{}, err
	}
	secrets = cmp.Or(p.GivenSecrets, secrets)
	// Without them an encrypted file could not be read, and an unsigned one would pass.
	if earlier.Origin.UsedPGPSecrets && secrets == (job.Secrets{}) {
		return run.Input{}, fault.Settingsf("run %s was made with PGP secrets that are not stored; give them with --secrets", earlier.ID)
	}
	files := &input.Set{Workspace: session.Workspace, Method: m.method, Secrets: secrets, Title: earlier.File}
	for _, kept := range earlier.Origin.Files {
		files.Files = append(files.Files, &input.File{Kept: kept})
	}
	origin := earlier.Origin
	origin.RuleDigest = m.ruleDigest
	origin.Order = m.order
	in := run.Input{Files: files, Rule: m.rule, Job: earlier.Job, Dataset: earlier.Dataset, Sheet: earlier.Sheet, Origin: origin, Retries: earlier.ID}
	return in, nil
}

func (p *Poller) inputFromCopy(ctx context.Context, session *run.Session, earlier ledger.Run) (run.Input, error) {
	if earlier.Purged {
		return run.Input{}, errPurged(earlier.ID)
	}
	in, err := p.inputOfRun(ctx, session, earlier)
	if err != nil {
		return in, err
	}
	// A purge may come while this call waits for the table's lock, and take the large files that a listing names.
	in.IsHandled = func(ctx context.Context, _ string) (bool, error) {
		current, err := session.Runner.Ledger.Run(ctx, earlier.ID)
		if err == nil && current.Purged {
			return false, errPurged(earlier.ID)
		}
		return false, err
	}
	for _, file := range in.Files.Files {
		file.Fetch = input.FromBlob(session.Runner.Store.Blobs, file.Kept.Blob)
	}
	err = in.Files.Fetch(ctx)
	if errors.Is(err, store.ErrNotFound) {
		return in, fmt.Errorf("the copy kept with run %s has expired, or was purged with another dataset; send the file again", earlier.ID)
	}
	return in, err
}

func errPurged(id string) error {
	return fmt.Errorf("the copy kept with run %s was purged; send the file again", id)
}

func (p *Poller) retryFromSource(ctx context.Context, session *run.Session, earlier ledger.Run, options run.Options) error {
	j, err := jobstore.Load(ctx, p.Jobs, earlier.Job)
	if errors.Is(err, jobstore.ErrNotFound) {
		return fault.Settingsf("no copy of %s was kept with run %s, and its job is not stored; import the file itself", earlier.File, earlier.ID)
	}
	if err != nil {
		return err
	}
	in, err := p.inputOfRun(ctx, session, earlier)
	if err != nil {
		return err
	}
	connected, err := p.Connect(ctx, j, in.Files.Secrets)
	if err != nil {
		return err
	}
	defer connected.Close()
	from := newStorage(connected)
	listed, err := from.List(ctx, in.Files.Method.Path)
	if err != nil {
		return err
	}
	for _, file := range in.Files.Files {
		at := slices.IndexFunc(listed, func(f source.File) bool { return f.Path == file.Kept.Path && f.Version == file.Kept.Version })
		if at < 0 {
			return fmt.Errorf("no copy of %s was kept with run %s, and that version is no longer there; have it sent again", file.Kept.Path, earlier.ID)
		}
		file.Size = listed[at].Size
		file.Fetch = input.FromSource(from, listed[at])
	}
	return importAgain(ctx, session, in, earlier, options)
}

// currentMethod returns the method of the run's job that would take its file now, or else the one that the run used.
func (p *Poller) currentMethod(ctx context.Context, earlier ledger.Run) (*ruleMethod, job.Secrets, error) {
	var current *ruleMethod
	var secrets job.Secrets
	if earlier.Job != "" {
		j, err := jobstore.Load(ctx, p.Jobs, earlier.Job)
		if err == nil {
			current = successorOf(j, earlier)
			secrets, err = p.Jobs.Secrets(ctx, j.SecretsName())
		}
		if err != nil && !errors.Is(err, jobstore.ErrNotFound) {
			return nil, secrets, err
		}
	}
	if current != nil {
		return current, secrets, nil
	}
	var rule job.Rule
	if err := json.Unmarshal(earlier.Origin.RuleJSON, &rule); err != nil {
		return nil, secrets, fault.Settingsf("run %s has not kept its settings, and no stored job takes its file; import the file itself", earlier.ID)
	}
	used := &ruleMethod{rule: &rule, method: rule.Methods.All()[0], ruleDigest: earlier.Origin.RuleDigest, order: earlier.Origin.Order}
	return used, secrets, nil
}

// successorOf returns the job's method that takes over the run's outcome, or nil.
func successorOf(j *job.Job, earlier ledger.Run) *ruleMethod {
	path := earlier.Origin.Files[len(earlier.Origin.Files)-1].Path
	f := &file{remote: source.File{Path: path}, record: ledger.File{Outcomes: []ledger.Outcome{earlier.Outcome()}}}
	f.isListing = strings.HasPrefix(path, listingPrefix)
	f.dataset = earlier.Dataset
	for _, m := range methodsOf(j) {
		taken, _ := j.Takes(m.method, path)
		if taken || strings.HasPrefix(path, listingPrefix+m.defaultID+":") {
			f.methods = append(f.methods, m)
		}
	}
	for _, m := range f.methods {
		if len(f.outcomesOf(m)) > 0 {
			return m
		}
	}
	return nil
}
