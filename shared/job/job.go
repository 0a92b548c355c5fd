// Package job holds a job's settings: how they are parsed and checked, which
// files they take, and when they are due.
//
// The struct tags are the one definition of each setting: the parser, the JSON
// Schema and docs/settings.md all follow from them. A setting is required unless
// its json tag lets it be omitted.
package job

import (
	"fmt"
	"slices"
)

// Job is one job file.
type Job struct {
	Name        string      `json:"-"`
	Owner       string      `json:"owner,omitempty" doc:"Who looks after the job, such as a team's name. Its alerts carry this."`
	Schedule    string      `json:"schedule,omitempty" doc:"When to look for files: a five-field Unix crontab line such as 0 6 * * mon-fri. Without it the job runs by hand, and on Amazon S3 also on uploads and each hour."`
	Timezone    string      `json:"timezone,omitempty" doc:"The zone of schedule and expect_every, such as Europe/Prague. Default: UTC."`
	Enabled     *bool       `json:"enabled,omitempty" doc:"false pauses the job."`
	Credentials Credentials `json:"credentials" doc:"Where the files are."`
	Rules       []Rule      `json:"import_rules" doc:"Which files feed which datasets."`
}

// Paused reports whether the job has been switched off.
func (j *Job) Paused() bool { return j.Enabled != nil && !*j.Enabled }

// CanGetUploads reports whether the job's storage is of the kind that can announce its uploads.
func (j *Job) CanGetUploads() bool { return j.Credentials.Type == S3 && j.Credentials.Endpoint == "" }

// Rule feeds one dataset, or one for each file, folder or sheet.
type Rule struct {
	Dataset       string        `json:"dataset_name" doc:"The dataset. It may hold {file} (the file's name without extension), {folder} (its folder's name) and {sheet}."`
	Methods       Methods       `json:"import_methods" doc:"How files are taken: at least one method."`
	ResultActions ResultActions `json:"result_actions,omitzero" doc:"What to do with a file after it is imported or refused. Default: it stays."`
	Indexes       []Index       `json:"indexes,omitzero" doc:"Columns that each get a global secondary index. An entry may be a pair, such as [order_id, line], whose second column sorts."`
	Match         Match         `json:"match,omitzero" doc:"The steps by which sluice match finds a record. The first step that finds something gives the answer. Default: the dataset keeps its steps; an empty list removes them."`
	Table         Table         `json:"table,omitzero" doc:"Import into a table that you already have."`
	MaxWriteUnits int           `json:"max_write_units,omitempty" min:"1" doc:"The most write units to use in a second. Default: no cap, or half the capacity of a table of your own."`
	MaxReadUnits  int           `json:"max_read_units,omitempty" min:"1" doc:"The most read units to use in a second while comparing. Default: no cap, or half the capacity of a table of your own."`
	ExpectEvery   string        `json:"expect_every,omitempty" doc:"Alert if no file comes in time. Give the longest gap between files, such as 26h or 7d. Or give a crontab line: a file is then due between each of its times and the next."`
}

// Table names a table that the user already has.
type Table struct {
	Name      string `json:"name,omitempty" doc:"The table's name. The table's own key is used, and no _id is added."`
	Exclusive bool   `json:"exclusive,omitempty" doc:"Nothing else writes to the table, so a replace may delete from it."`
}

// Methods are the ways in which a rule takes files.
type Methods struct {
	Replace *Method `json:"replace_method,omitempty" doc:"Each file is the whole dataset: stored keys that it lacks are deleted."`
	Update  *Method `json:"update_method,omitempty" doc:"Each file holds changes: stored keys that it lacks stay."`
	Catalog *Method `json:"catalog_method,omitempty" doc:"Describe each file and store no rows."`
}

// All returns the methods that are set: replace, update, catalog.
func (ms Methods) All() []*Method {
	return slices.DeleteFunc([]*Method{ms.Replace, ms.Update, ms.Catalog}, func(m *Method) bool { return m == nil })
}

// ResultActions say what becomes of a file once it has an outcome.
type ResultActions struct {
	Success []ResultAction `json:"success,omitempty" doc:"For a file that was imported or superseded."`
	Failure []ResultAction `json:"failure,omitempty" doc:"For a file that was refused."`
}

// ResultAction deletes a file or moves it to a folder.
type ResultAction struct {
	Type ResultActionType `json:"type" doc:"What to do with the file."`
	Path string           `json:"path,omitempty" doc:"For move: the folder, which is made if need be. No file in it is overwritten."`
}

// ResultActionType is what a result action does.
type ResultActionType string

// The result actions.
const (
	DeleteFile ResultActionType = "delete"
	MoveFile   ResultActionType = "move"
)

// Action is what a file's rows do to a dataset.
type Action string

// Replace and Catalog follow from the method's name; update_method chooses among the rest.
const (
	Replace Action = "replace"
	Upsert  Action = "upsert"
	Insert  Action = "insert"
	Update  Action = "update"
	Delete  Action = "delete"
	Catalog Action = "catalog"
)

// Method says which files to take, how to read them and when to refuse them.
type Method struct {
	Action Action `json:"action,omitempty" doc:"What update_method does with each row. Default: upsert. replace and catalog follow from the other methods' names."`
	Selection
	Reading
	Shape
	Guards
}

// Name returns the method's name in a job file: replace_method, update_method or catalog_method.
func (m *Method) Name() string {
	switch m.Action {
	case Replace:
		return replaceMethod
	case Catalog:
		return catalogMethod
	default:
		return updateMethod
	}
}

// MethodID names one of the job's methods in the ledger, as DATASET#METHOD#N. N tells apart rules of one dataset.
func (j *Job) MethodID(method *Method) string {
	seen := map[string]int{}
	for i := range j.Rules {
		rule := &j.Rules[i]
		for _, m := range rule.Methods.All() {
			kind := rule.Dataset + "#" + m.Name()
			seen[kind]++
			if m == method {
				return fmt.Sprintf("%s#%d", kind, seen[kind])
			}
		}
	}
	return ""
}

const (
	replaceMethod = "replace_method"
	updateMethod  = "update_method"
	catalogMethod = "catalog_method"
)

// IsSnapshot reports whether each of the method's files stands for the whole dataset.
func (m *Method) IsSnapshot() bool {
	return m.Action == Catalog || m.Action == Replace && len(m.ReplaceWithin) == 0
}

// Replaces reports whether the method deletes stored keys that a file lacks, in the whole dataset or in the file's groups.
func (m *Method) Replaces() bool {
	return m.Action == Replace || len(m.ReplaceWithin) > 0
}
