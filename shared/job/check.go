package job

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"sluice/shared/job/cron"
	"sluice/shared/record"
	"sluice/shared/source"
	"sluice/shared/text"
)

var (
	placeholder     = regexp.MustCompile(`\{(file|folder|sheet)\}`)
	tableName       = regexp.MustCompile(`^[A-Za-z0-9_.-]{3,255}$`)
	roleARN         = regexp.MustCompile(`^arn:[\w-]+:iam::\d{12}:role/.+$`)
	entersAndLeaves = regexp.MustCompile(`[^./][^/]*/\.\.(/|$)`)
	notJustHost     = regexp.MustCompile(`[/@\s]|^[^:]*:\d*$`)
)

// maxOwner keeps an alert within what SNS takes.
const maxOwner = 200

func (p *problems) checkJob(j *Job) {
	if j.Schedule != "" {
		if _, err := cron.Parse(j.Schedule); err != nil {
			p.addf("schedule", "%v", err)
		}
	}
	if _, err := time.LoadLocation(j.Timezone); err != nil || j.Timezone == "Local" {
		p.addf("timezone", "%q is not a time zone; use a name such as Europe/Prague or UTC", j.Timezone)
	}
	if utf8.RuneCountInString(j.Owner) > maxOwner {
		p.addf("owner", "give a name of at most %d characters", maxOwner)
	}
	p.checkCredentials("credentials", j.Credentials)
	if len(j.Rules) == 0 {
		p.addf("import_rules", "missing; add a rule with dataset_name and import_methods")
	}
	keys := map[string][]string{}
	for i := range j.Rules {
		p.checkRule(rulePath(i), j, &j.Rules[i])
		p.checkOneKey(rulePath(i), &j.Rules[i], keys)
		p.checkOneTable(rulePath(i), j.Rules[i], j.Rules[:i])
		p.checkOneMatch(rulePath(i), j.Rules[i], j.Rules[:i])
	}
	for i := range j.Rules {
		p.checkKeyKnown(rulePath(i), &j.Rules[i], keys)
	}
}

func rulePath(i int) settingPath { return settingPath("import_rules").index(i) }

func (s methodField) path(rule settingPath) settingPath {
	return rule.key("import_methods").key(s.name)
}

func (p *problems) checkRule(at settingPath, j *Job, r *Rule) {
	if strings.TrimSpace(r.Dataset) == "" {
		p.addf(at.key("dataset_name"), "missing; name the dataset that the rule feeds")
	} else if strings.ContainsAny(placeholder.ReplaceAllString(r.Dataset, ""), "{}") {
		p.addf(at.key("dataset_name"), "%q has an unknown placeholder; use {file}, {folder} or {sheet}", r.Dataset)
	}
	p.checkTable(at, r)
	fields := r.Methods.setFields()
	if len(fields) == 0 && !slices.ContainsFunc(r.Methods.fields(), func(s methodField) bool { return p.unparsed[s.path(at)] }) {
		p.addf(at.key("import_methods"), "missing; add replace_method, update_method or catalog_method")
	}
	for i, s := range fields {
		m := *s.method
		if !slices.Contains(s.actions, m.Action) {
			p.addf(s.path(at).key("action"), "%s is not an action of %s; use %s", m.Action, s.name, strings.Join(texts(s.actions...), ", "))
		}
		p.checkMethod(s.path(at), m, r.Table)
		p.checkPath(s.path(at).key("path"), m.Path)
		for _, earlier := range fields[:i] {
			if sameFiles((*earlier.method).Selection, m.Selection) && p.readSelection(earlier.path(at)) && p.readSelection(s.path(at)) {
				p.addf(s.path(at), "takes files that %s takes too; give each a path or file_match_regex of its own", earlier.name)
			}
		}
		if m.Format == Listing && len(r.ResultActions.Success)+len(r.ResultActions.Failure) > 0 {
			p.addf(at.key("result_actions"), "a listing mirrors its folder, so its files cannot be moved or deleted; remove result_actions")
		}
	}
	p.checkResultActions(at.key("result_actions").key("success"), j, r.ResultActions.Success)
	p.checkResultActions(at.key("result_actions").key("failure"), j, r.ResultActions.Failure)
}

// sameFiles reports whether one selection evidently takes the other's files too, so that a delta could pass for a snapshot.
func sameFiles(a, b Selection) bool {
	takesAll := func(s Selection) bool { return s.FileMatchRegex == "" || s.FileMatchRegex == ".*" }
	return source.Clean(a.Path) == source.Clean(b.Path) && (a.FileMatchRegex == b.FileMatchRegex || takesAll(a) || takesAll(b)) &&
		slices.Equal(a.PathPattern.Allow, b.PathPattern.Allow) && slices.Equal(a.PathPattern.Deny, b.PathPattern.Deny)
}

func (p *problems) readSelection(method settingPath) bool {
	return !p.unparsed[method] && !p.unparsed[method.key("path")] && !p.unparsed[method.key("file_match_regex")]
}

func (p *problems) checkPath(at settingPath, path string) {
	if strings.Contains(path, "://") {
		p.addf(at, "give a folder, not a URL; the server or bucket goes in credentials")
	} else if entersAndLeaves.MatchString(source.Clean(path)) {
		p.addf(at, "%q has .. after a folder's name; write the path without it", path)
	}
}

func (p *problems) checkExpectEvery(at settingPath, expectEvery string) {
	if expectEvery == "" {
		return
	}
	if _, err := parseExpectation(expectEvery); err != nil {
		p.addf(at.key("expect_every"), "%v", err)
	}
}

// checkTable checks the settings of a rule that --set has too.
func (p *problems) checkTable(at settingPath, r *Rule) {
	p.checkExpectEvery(at, r.ExpectEvery)
	p.checkIndexes(at.key("indexes"), r.Indexes)
	p.checkMatch(at.key("match"), r)
	table := at.key("table")
	if r.Table.Name == "" {
		if r.Table.Exclusive {
			p.addf(table.key("name"), "missing; exclusive is only for a table of your own")
		}
		return
	}
	if !tableName.MatchString(r.Table.Name) {
		p.addf(table.key("name"), "%q is not a table's name; use 3 to 255 of A-Z a-z 0-9 _ . -", r.Table.Name)
	}
	if len(r.Indexes) > 0 {
		p.addf(at.key("indexes"), "Sluice does not alter a table of your own; make the indexes yourself, or remove table.name")
	}
	if placeholder.MatchString(r.Dataset) {
		p.addf(table.key("name"), "one table cannot hold a dataset for each file, folder or sheet; remove the placeholder from dataset_name")
	}
	if slices.ContainsFunc(r.Methods.All(), (*Method).Replaces) && !r.Table.Exclusive {
		p.addf(table.key("exclusive"), "a replace deletes items of %s that the file lacks; "+
			"set this to true if nothing else writes there, or upsert instead", r.Table.Name)
	}
}

func (p *problems) checkResultActions(at settingPath, j *Job, actions []ResultAction) {
	if len(actions) > 1 {
		p.addf(at, "give only one action, since the first deletes or moves the file")
	}
	for i, action := range actions {
		path := at.index(i).key("path")
		switch {
		case action.Type == "":
			p.addf(at.index(i).key("type"), "missing; use delete or move")
		case action.Type == DeleteFile:
			if action.Path != "" {
				p.addf(path, "only for move; remove it or change type")
			}
		case action.Path == "":
			p.addf(path, "missing; name the folder to move files to")
		case strings.ContainsAny(action.Path, "*{}"):
			p.addf(path, "name one folder, without wildcards or placeholders")
		case j.namesFolder(action.Path):
			p.addf(path, "the job takes files from %s, so moved files would be imported again; choose another folder", action.Path)
		default:
			p.checkPath(path, action.Path)
		}
	}
}

// namesFolder reports whether a method's path spells out folder, and takes the files in it.
func (j *Job) namesFolder(folder string) bool {
	for m := range j.methods() {
		base, wild := source.Split(m.Path)
		levels := slices.DeleteFunc(wild, func(segment string) bool { return segment == "**" })
		if base == source.Clean(folder) && len(levels) <= 1 {
			return true
		}
	}
	return false
}

// checkOneKey collects each dataset's key in keys, and reports a method that gives another.
func (p *problems) checkOneKey(at settingPath, r *Rule, keys map[string][]string) {
	for _, s := range r.Methods.setFields() {
		given, known := (*s.method).IDKeys, keys[keyOwner(at, r)]
		if known == nil {
			keys[keyOwner(at, r)] = given
		} else if given != nil && !slices.EqualFunc(given, known, record.SameName) {
			p.addf(s.path(at).key("id_keys"), "%s differs from %s, given earlier; dataset %s has one key, so make them the same",
				text.List(given), text.List(known), r.Dataset)
		}
	}
}

func (p *problems) checkOneTable(at settingPath, r Rule, earlier []Rule) {
	if slices.ContainsFunc(earlier, func(e Rule) bool { return e.Dataset == r.Dataset && e.Table != r.Table }) && r.Dataset != "" {
		p.addf(at.key("table"), "differs from an earlier rule's; dataset %s has one table, so make them the same", r.Dataset)
	}
}

// keyOwner tells which rules feed the same dataset. With placeholders, two rules may not.
func keyOwner(at settingPath, r *Rule) string {
	if placeholder.MatchString(r.Dataset) {
		return string(at) + r.Dataset
	}
	return r.Dataset
}

func (p *problems) checkKeyKnown(at settingPath, r *Rule, keys map[string][]string) {
	if keys[keyOwner(at, r)] != nil {
		return
	}
	for _, s := range r.Methods.setFields() {
		m := *s.method
		switch {
		case m.Format == Listing: // keyed by path
		case len(m.ReplaceWithin) > 0:
			p.addf(s.path(at).key("id_keys"), "missing; replace_within needs a key for the records within a group")
		case m == r.Methods.Update && strings.Contains(r.Dataset, "{file}"):
			p.addf(s.path(at).key("id_keys"), "missing; with {file} each file starts a dataset, which has no key yet")
		}
	}
}
