package inbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/internal/parallel"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
)

// An outcome belongs to the dataset, the place and the version, but is kept with the records of the job that made it.
// So before a job imports a file, it looks for an outcome with the other jobs, past or present, that read the same
// place into the same datasets. A job can then be renamed, split or merged without importing anything again.

// sourceDigest identifies the server or bucket, whatever the means of logging in.
func sourceDigest(c job.Credentials) string {
	place := fmt.Sprintln(c.Type, strings.ToLower(c.Host), cmp.Or(c.Port, 22), c.Username, c.Bucket, c.Endpoint)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(place)))
}

// registerJob notes in the job's state where it reads and what it feeds, so that other jobs can find its outcomes.
func registerJob(ctx context.Context, l *ledger.Ledger, j *job.Job, known ledger.JobState) error {
	register := func(state *ledger.JobState) bool {
		changed := state.Source != sourceDigest(j.Credentials)
		state.Source = sourceDigest(j.Credentials)
		for _, rule := range j.Rules {
			if !slices.Contains(state.Datasets, rule.Dataset) {
				state.Datasets = append(slices.Clip(state.Datasets), rule.Dataset)
				changed = true
			}
		}
		return changed
	}
	if !register(&known) {
		return nil
	}
	_, err := l.UpdateJob(ctx, j.Name, register)
	return err
}

// isRelated reports whether another job may have outcomes that count for this one.
func isRelated(j *job.Job, other ledger.JobState) bool {
	switch {
	case other.Name == j.Name || other.Passes == 0:
		return false
	case other.Source == "": // its last pass was made by a release that did not note these
		return true
	case other.Source != sourceDigest(j.Credentials):
		return false
	}
	return slices.ContainsFunc(j.Rules, func(rule job.Rule) bool {
		return slices.ContainsFunc(other.Datasets, func(name string) bool {
			return name == rule.Dataset || strings.Contains(name+rule.Dataset, "{")
		})
	})
}

// inheritOutcomes copies to the files that are pending or held what related jobs have made of them.
func (im *importer) inheritOutcomes(ctx context.Context, files []*file) error {
	keeper, j := im.records, im.job
	pending := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.isDone() && !f.hasOutcome(ledger.Held) || f.record.Resent })
	if len(pending) == 0 {
		return nil
	}
	states, err := keeper.ledger.Jobs(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(states)) {
		if !isRelated(j, states[name]) {
			continue
		}
		im.hasRelatedJobs = true
		records, err := recordsOfSameFiles(ctx, keeper.ledger, name, pending)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			continue
		}
		liveRules, err := ruleDigests(ctx, im.jobs, name)
		if err != nil {
			return err
		}
		err = parallel.ForEach(ctx, slices.Collect(maps.Keys(records)), func(ctx context.Context, f *file) error {
			return inherit(ctx, keeper, f, records[f], liveRules)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// isHandled asks the ledger afresh, under the table's lock, whether the file has an outcome in that dataset.
func (im *importer) isHandled(ctx context.Context, f *file, m *ruleMethod, dataset string) (bool, error) {
	record, err := im.records.ledger.File(ctx, im.job.Name, f.remote.Path)
	if err != nil || !record.IsSame(f.record) {
		return false, err
	}
	f.record = record
	stored, err := im.records.ledger.Dataset(ctx, dataset)
	if err != nil {
		return false, err
	}
	// A pass of the same job under another name may be running beside this one.
	if im.hasRelatedJobs || stored.Job != "" && stored.Job != im.job.Name {
		err = im.inheritOutcomes(ctx, []*file{f})
	}
	return f.isHandled(m, dataset), err
}

// recordsOfSameFiles returns the job's records of those very versions, where it has given them an outcome and left them there.
func recordsOfSameFiles(ctx context.Context, l *ledger.Ledger, jobName string, files []*file) (map[*file]ledger.File, error) {
	const fewEnoughToGet = 4
	var byPath map[string]ledger.File
	var err error
	if len(files) > fewEnoughToGet {
		byPath, err = l.Files(ctx, jobName)
	}
	records := map[*file]ledger.File{}
	for _, f := range files {
		record := byPath[f.remote.Path]
		if len(files) <= fewEnoughToGet {
			record, err = l.File(ctx, jobName, f.remote.Path)
		}
		if err != nil {
			return nil, err
		}
		if record.Version == f.remote.Version && len(record.Outcomes) > 0 && !record.ActionDone {
			records[f] = record
		}
	}
	return records, nil
}

// ruleDigests returns those of a job's rules. A job that has been removed, paused or broken has none.
func ruleDigests(ctx context.Context, jobs jobstore.Reader, name string) (map[string]bool, error) {
	digests := map[string]bool{}
	j, err := loadEnabled(ctx, jobs, name)
	if isOff(err) || fault.IsSettings(err) {
		return digests, nil
	}
	if err != nil {
		return nil, err
	}
	for _, m := range methodsOf(j) {
		digests[m.ruleDigest] = true
	}
	return digests, nil
}

func inherit(ctx context.Context, keeper recordKeeper, f *file, other ledger.File, liveRules map[string]bool) error {
	outcomes := slices.DeleteFunc(other.Outcomes, func(o ledger.Outcome) bool {
		return !slices.ContainsFunc(f.methods, func(m *ruleMethod) bool {
			// Another rule that is still at work may read another sheet or other columns, so it stands only for itself.
			return f.isOpen(m) && m.feeds(f, o) && (o.RuleDigest == m.ruleDigest || !liveRules[o.RuleDigest])
		})
	})
	if len(outcomes) == 0 {
		return nil
	}
	return keeper.update(ctx, f, func(record *ledger.File) {
		record.Blob = cmp.Or(record.Blob, other.Blob)
		for _, outcome := range outcomes {
			record.AddOutcome(outcome)
			if slices.Contains(other.SheetsDone, outcome.MethodID) {
				record.MarkSheetsDone(outcome.MethodID)
			}
		}
	})
}
