package inbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"sluice/shared/job"
	"sluice/shared/ledger"
)

// ruleMethod is one method of one rule.
type ruleMethod struct {
	rule   *job.Rule
	method *job.Method
	// defaultID names the method in a file's outcomes, unless an earlier form of the job gave it another there.
	defaultID  string
	ruleDigest string
	order      ledger.Order
}

func methodsOf(j *job.Job) []*ruleMethod {
	var methods []*ruleMethod
	for i := range j.Rules {
		rule := &j.Rules[i]
		encoded, _ := json.Marshal(rule) // every parsed rule can be encoded
		digest := fmt.Sprintf("%.8x", sha256.Sum256(encoded))
		order := orderOf(j, rule.Dataset)
		for _, method := range rule.Methods.All() {
			methods = append(methods, &ruleMethod{rule: rule, method: method, defaultID: j.MethodID(method), ruleDigest: digest, order: order})
		}
	}
	return methods
}

func (m *ruleMethod) takesAllSheets() bool { return m.rule.TakesAllSheets(m.method) }

// datasetOf returns the file's dataset. For a method that takes all sheets, it is the name that stands for them all.
func (m *ruleMethod) datasetOf(f *file) string {
	if f.isListing {
		return f.dataset
	}
	return m.rule.DatasetFor(f.remote.Path, "")
}

// feeds reports whether the outcome is in a dataset that this method would give the file to.
func (m *ruleMethod) feeds(f *file, outcome ledger.Outcome) bool {
	// A file that has only been catalogued has yet to give the dataset its rows.
	if isCatalogued(outcome) != (m.method.Action == job.Catalog) {
		return false
	}
	dataset := m.datasetOf(f)
	if outcome.Dataset == dataset {
		return true
	}
	if !m.takesAllSheets() {
		return false
	}
	return outcome.MethodID == m.defaultID || outcome.Dataset == m.rule.DatasetForSheet(dataset, f.remote.Path, outcome.Sheet)
}

func isCatalogued(outcome ledger.Outcome) bool {
	return strings.Contains(outcome.MethodID, "#catalog_method#")
}

// positionOf returns the file's place in its dataset's sequence.
func (m *ruleMethod) positionOf(f *file) ledger.Position {
	position := ledger.Position{Modified: f.remote.Modified.UTC(), Listed: f.record.Listed, Name: f.remote.Path, IsDelta: !m.method.IsSnapshot()}
	if f.isListing {
		position.Modified = position.Listed
	}
	return position
}

// orderOf returns the one order of a dataset's files. What one of its methods sets holds for them all.
func orderOf(j *job.Job, dataset string) ledger.Order {
	var order ledger.Order
	methods := 0
	for _, rule := range j.Rules {
		if rule.Dataset != dataset {
			continue
		}
		for _, method := range rule.Methods.All() {
			methods++
			order.NameDate = cmp.Or(order.NameDate, method.NameDate)
			order.ByName = order.ByName || method.OrderBy == job.ByName || method.NameDate != ""
		}
	}
	order.ByNumbers = order.ByName && methods > 1
	return order
}
