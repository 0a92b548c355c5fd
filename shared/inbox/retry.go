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
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/source"
	"sluice/shared/store"
)

// Retry imports a refused or abandoned file again from its kept copy, under its job's settings as they are now.
// The file keeps its place in the dataset's order.
func (p *Poller) Retry(ctx context.Context, id string, options run.Options) ([]run.Result, error) {
	return p.Runner.Do(ctx, options.DryRun, func(ctx context.Context, session *run.Session) error {
		earlier, err := session.Runner.Ledger.Run(ctx, id)
		allKept := !slices.ContainsFunc(earlier.Origin.Files, func(f ledger.KeptFile) bool { return f.Blob == "" })
		switch {
		case err != nil:
			return err
		case earlier.Ended.IsZero():
			return fault.Settingsf("run %s is unfinished; `sluice resume` finishes it", id)
		case earlier.Origin.RuleJSON == nil:
			return fault.Settingsf("run %s (%s, %s) has no refused file to import again", id, earlier.Action, earlier.Status)
		case allKept:
			return p.importKept(ctx, session, earlier, options)
		case earlier.Job == "" || options.DryRun:
			return fault.Settingsf("no copy of %s was kept with run %s; import the file itself", earlier.File, id)
		}
		// The file was too much for a function to fetch, so it is still where it was.
		if err := session.Runner.Ledger.ReopenFiles(ctx, earlier, func(f *ledger.File) { f.Forget(earlier) }); err != nil {
			return err
		}
		return p.passes(ctx, session, earlier.Job)
	})
}

func (p *Poller) importKept(ctx context.Context, session *run.Session, earlier ledger.Run, options run.Options) error {
	m, secrets, err := p.currentMethod(ctx, earlier)
	if err != nil {
		return err
	}
	files := &input.Set{Workspace: session.Workspace, Method: m.method, Secrets: secrets, Title: earlier.File}
	for _, kept := range earlier.Origin.Files {
		files.Files = append(files.Files, &input.File{Kept: kept, Fetch: input.FromBlob(session.Runner.Store.Blobs, kept.Blob)})
	}
	err = files.Fetch(ctx)
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("the copy kept with run %s has expired; send the file again", earlier.ID)
	}
	if err != nil {
		return err
	}
	origin := earlier.Origin
	origin.RuleDigest = m.ruleDigest
	return session.Import(ctx, run.Input{
		Files:   files,
		Rule:    m.rule,
		Job:     earlier.Job,
		Dataset: earlier.Dataset,
		Sheet:   earlier.Sheet,
		Origin:  origin,
		Force:   options.Force,
		Retries: earlier.ID,
	})
}

// currentMethod returns the method of the run's job that would take its file now, or else the one that the run used.
func (p *Poller) currentMethod(ctx context.Context, earlier ledger.Run) (*ruleMethod, job.Secrets, error) {
	var rule job.Rule
	if err := json.Unmarshal(earlier.Origin.RuleJSON, &rule); err != nil {
		return nil, job.Secrets{}, fmt.Errorf("the settings of run %s: %w", earlier.ID, err)
	}
	used := &ruleMethod{rule: &rule, method: rule.Methods.All()[0], ruleDigest: earlier.Origin.RuleDigest}
	if earlier.Job == "" {
		return used, job.Secrets{}, nil
	}
	j, err := jobstore.Load(ctx, p.Jobs, earlier.Job)
	if errors.Is(err, jobstore.ErrNotFound) {
		return used, job.Secrets{}, nil
	}
	if err != nil {
		return nil, job.Secrets{}, err
	}
	secrets, err := p.Jobs.Secrets(ctx, earlier.Job)
	return cmp.Or(successorOf(j, earlier), used), secrets, err
}

// successorOf returns the job's method that takes over the run's outcome, or nil.
func successorOf(j *job.Job, earlier ledger.Run) *ruleMethod {
	path := earlier.Origin.Files[len(earlier.Origin.Files)-1].Path
	f := &file{remote: source.File{Path: path}, record: ledger.File{Outcomes: []ledger.Outcome{earlier.Outcome()}}}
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
