package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"sluice/shared/job"
)

// destination is where a result action leaves a file: one of these, or the folder that it is moved to.
type destination string

const (
	stays   destination = ""
	deleted destination = "nowhere"
)

func (to destination) resultActions() string {
	switch to {
	case stays:
		return `[]`
	case deleted:
		return `[{"type": "delete"}]`
	default:
		return fmt.Sprintf(`[{"type": "move", "path": %q}]`, to)
	}
}

// rule is one of a job's import_rules, with one method.
type rule struct {
	dataset     *dataset
	action      job.Action
	folder      string
	declaresKey bool
	// idle means that its folder never has a file.
	idle bool
	// combine is that setting's JSON, if the method has it.
	combine string
	// edits counts the changes to its settings, and edited is the time of the last.
	edits  int
	edited time.Time
	// matchEdits counts the changes to its match.
	matchEdits int
}

// takes reports whether the rule imports the file, and feeds whether it does so into that dataset.
func (r *rule) takes(f *file) bool { return r.folder == f.feed.name && r.action == f.action }

func (r *rule) feeds(f *file, d *dataset) bool {
	return r.takes(f) && (r.dataset == d || r.dataset == d.feed.wholeWorkbook)
}

func (r *rule) json(onSuccess, onFailure destination) string {
	d := r.dataset
	settings := []string{
		fmt.Sprintf(`"dataset_name": %q`, d.name),
		fmt.Sprintf(`"import_methods": {%s}`, r.methodJSON()),
		fmt.Sprintf(`"result_actions": {"success": %s, "failure": %s}`, onSuccess.resultActions(), onFailure.resultActions()),
	}
	units := d.maxWriteUnits + r.edits
	if units > 0 {
		settings = append(settings, fmt.Sprintf(`"max_write_units": %d`, units))
	}
	if d.table.External {
		settings = append(settings, fmt.Sprintf(`"table": {"name": %q}`, d.table.Name))
	}
	if d.matches {
		settings = append(settings, `"match": `+matchSteps[r.matchEdits%len(matchSteps)])
	}
	if d.indexes != "" {
		settings = append(settings, `"indexes": `+d.indexes)
	}
	return object(settings)
}

func (r *rule) methodJSON() string {
	key := r.dataset.feed.key
	settings := []string{
		fmt.Sprintf(`"path": %q`, r.folder),
		fmt.Sprintf(`"file_match_regex": "%s-.*"`, r.action),
		fmt.Sprintf(`"max_rejects": %d`, r.dataset.maxRejects),
	}
	if key != noKey {
		settings = append(settings, `"id_keys": ["id"]`)
	}
	if r.dataset.allowsUnusual {
		settings = append(settings, `"allow_unusual": true`)
	}
	if r.combine != "" {
		settings = append(settings, `"combine": `+r.combine)
	}
	if r.action != job.Delete {
		columns := []string{`"price": {"type": "number"}`}
		if r.dataset.watches(r.action) {
			columns = []string{`"price": {"type": "number", "on_change": "hold"}`}
		}
		if r.declaresKey && key.declaration() != "" {
			columns = append(columns, `"id": `+key.declaration())
		}
		settings = append(settings, `"columns": `+object(columns))
	}
	if r.action == job.Replace {
		return `"replace_method": ` + object(settings)
	}
	settings = append(settings, fmt.Sprintf(`"action": %q`, r.action))
	if r.action == job.Upsert {
		settings = append(settings, fmt.Sprintf(`"delete_when": {"column": "price", "values": [%q]}`, gone))
	}
	return `"update_method": ` + object(settings)
}

func object(members []string) string { return "{" + strings.Join(members, ", ") + "}" }

// jobFile is one version of a job. An edit stores a new one, so a process keeps the one that it read.
type jobFile struct {
	name  string
	rules []*rule
	text  []byte
	// created is when a job of this name was first stored.
	created time.Time
	// edit names the edit that made this version, if one did, and stored is when.
	edit   string
	stored time.Time
}

func (j *jobFile) takes(f *file) bool {
	return slices.ContainsFunc(j.rules, func(r *rule) bool { return r.takes(f) })
}

func (j *jobFile) feeds(f *file, d *dataset) bool {
	return slices.ContainsFunc(j.rules, func(r *rule) bool { return r.feeds(f, d) })
}

func (w *world) jobText(rules []*rule) []byte {
	origin := fmt.Sprintf(`"credentials": {"type": "s3", "bucket_name": %q}`, bucket)
	if w.sftp {
		origin = `"schedule": "* * * * *", "credentials": {"type": "sftp", "host": "sftp.example.com", "username": "erp", ` +
			`"host_key": "SHA256:` + strings.Repeat("A", 43) + `"}`
	}
	var texts []string
	for _, r := range rules {
		texts = append(texts, r.json(w.onSuccess, w.onFailure))
	}
	return fmt.Appendf(nil, "{%s, \"import_rules\": [\n%s]}", origin, strings.Join(texts, ",\n"))
}

// addJobs puts all the rules in one job, or now and then in two.
func (w *world) addJobs(r *rand.Rand) {
	var rules []*rule
	for _, f := range w.feeds {
		rules = append(rules, f.rules...)
	}
	if w.editsJobs {
		rules = withIdleRule(r, rules)
	}
	if oneIn(r, 4) {
		var moved []*rule
		rules, moved = w.splitRules(r, rules)
		if len(moved) > 0 {
			w.storeJob(w.newJobName(), moved, "")
		}
	}
	w.storeJob(w.newJobName(), rules, "")
}

// splitRules divides rules between two jobs. It moves none if it finds no way to.
// The rules that take one file stay together unless files stay, since a job's result action does not wait for another job.
func (w *world) splitRules(r *rand.Rand, rules []*rule) (kept, moved []*rule) {
	chosen := pick(r, rules...)
	byDataset := w.onSuccess == stays && w.onFailure == stays && !oneIn(r, 4)
	for _, other := range rules {
		sameFiles := other.folder == chosen.folder && other.action == chosen.action
		if byDataset && other.dataset == chosen.dataset || !byDataset && sameFiles {
			moved = append(moved, other)
		} else {
			kept = append(kept, other)
		}
	}
	if len(kept) == 0 {
		return rules, nil
	}
	return kept, moved
}

func (w *world) newJobName() string {
	w.jobNames++
	return fmt.Sprint("job", w.jobNames)
}

// storeJob adds a job, or replaces the one of that name.
func (w *world) storeJob(name string, rules []*rule, edit string) {
	j := &jobFile{name: name, rules: rules, text: w.jobText(rules), created: time.Now(), edit: edit, stored: time.Now()}
	old := w.job(name)
	if old != nil {
		j.created = old.created
	}
	w.deleteJob(name)
	w.jobs = append(w.jobs, j)
	w.log("%s is stored: %s", name, j.text)
}

func (w *world) deleteJob(name string) {
	w.jobs = slices.DeleteFunc(w.jobs, func(j *jobFile) bool { return j.name == name })
}

func (w *world) job(name string) *jobFile {
	for _, j := range w.jobs {
		if j.name == name {
			return j
		}
	}
	return nil
}

// faultyJobs is a process's view of the stored jobs.
type faultyJobs struct{ p *process }

func (f faultyJobs) Texts(ctx context.Context) (map[string][]byte, error) {
	return query(ctx, f.p, jobsRead, "", func() (map[string][]byte, error) {
		texts := map[string][]byte{}
		for _, j := range f.p.world.jobs {
			texts[j.name] = j.text
			f.p.jobs[j.name] = j
		}
		return texts, nil
	})
}

func (f faultyJobs) Text(ctx context.Context, name string) ([]byte, error) {
	return query(ctx, f.p, jobsRead, name, func() ([]byte, error) {
		j := f.p.world.job(name)
		if j == nil {
			return nil, errNoJob
		}
		f.p.jobs[name] = j
		return j.text, nil
	})
}

func (f faultyJobs) Secrets(ctx context.Context, name string) (job.Secrets, error) {
	return query(ctx, f.p, jobsRead, name, func() (job.Secrets, error) { return job.Secrets{}, nil })
}
