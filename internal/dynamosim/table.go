package dynamosim

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"sluice/shared/store"
)

const (
	creating = "CREATING"
	active   = "ACTIVE"
	deleting = "DELETING"
)

var validName = regexp.MustCompile(`^[\w.-]{3,255}$`)

type table struct {
	limits *atomic.Pointer[Limits]
	info   atomic.Pointer[store.TableInfo] // of the definition; requests are checked outside the lock

	mu            sync.Mutex
	definition    Definition
	id, status    string
	unsettled     int // DescribeTable calls until what is under way is done
	recovery      bool
	rows          rows
	reads, writes capacity
}

func (s *Sim) createTable(r *Request) ([]byte, error) {
	t := &table{limits: &s.limits, id: rand.Text(), status: creating}
	r.DeletionProtectionEnabled = r.Protection != nil && *r.Protection
	for i := range r.GlobalSecondaryIndexes {
		r.GlobalSecondaryIndexes[i].IndexStatus = creating
	}
	if err := t.redefine(r.Definition); err != nil {
		return nil, err
	}
	if len(t.definition.AttributeDefinitions) != len(r.AttributeDefinitions) {
		return nil, errors.New("an attribute is defined twice, or keys nothing")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables[r.TableName] != nil {
		return nil, &Fault{Code: "ResourceInUseException", Message: "Table already exists: " + r.TableName}
	}
	s.tables[r.TableName] = t
	return t.description("TableDescription")
}

func (s *Sim) deleteTable(t *table) ([]byte, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.definition.DeletionProtectionEnabled {
		return nil, errors.New("the table is protected against deletion")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.tables, t.definition.TableName)
	return t.description("TableDescription")
}

// redefine starts a change of the table.
func (t *table) redefine(d Definition) error {
	info := d.Info()
	names := []string{d.TableName}
	for _, index := range d.indexes() {
		names = append(names, index.IndexName)
	}
	switch {
	case slices.ContainsFunc(names, func(name string) bool { return !validName.MatchString(name) }), len(store.Distinct(names)) < len(names):
		return fmt.Errorf("one of the names %q is not valid, or is taken", names)
	case len(info.Key) == 0 || slices.ContainsFunc(slices.Concat(info.Key, info.IndexKeys), func(a store.Attribute) bool { return a.Kind == 0 }):
		return errors.New("a key is missing or not defined")
	}
	t.definition, t.unsettled = d, t.limits.Load().Settling
	t.finishChange()
	return nil
}

// finishChange ends the change under way if its time has come, and forgets the attributes that key nothing.
func (t *table) finishChange() {
	d := &t.definition
	if t.unsettled == 0 {
		t.status = active
		d.GlobalSecondaryIndexes = slices.DeleteFunc(d.GlobalSecondaryIndexes, func(x Index) bool { return x.IndexStatus == deleting })
		for i := range d.GlobalSecondaryIndexes {
			d.GlobalSecondaryIndexes[i].IndexStatus = active
		}
	}
	info := d.Info()
	var used []attributeDefinition
	for _, defined := range d.AttributeDefinitions {
		keys := func(a store.Attribute) bool { return a.Name == defined.AttributeName }
		if slices.ContainsFunc(slices.Concat(info.Key, info.IndexKeys), keys) && !slices.Contains(used, defined) {
			used = append(used, defined)
		}
	}
	d.AttributeDefinitions = used
	t.info.Store(&info)
}

func (t *table) describe(*Request) ([]byte, error) {
	answer, err := t.description("Table")
	t.unsettled = max(t.unsettled-1, 0)
	t.finishChange()
	return answer, err
}

func (t *table) description(member string) ([]byte, error) {
	type description struct {
		Definition
		TableID                   string `json:"TableId"`
		TableArn, TableStatus     string
		ItemCount, TableSizeBytes int
	}
	d := description{
		Definition:     t.definition,
		TableID:        t.id,
		TableArn:       "arn:aws:dynamodb:us-east-1:123456789012:table/" + t.definition.TableName,
		TableStatus:    t.status,
		ItemCount:      t.rows.count,
		TableSizeBytes: t.rows.bytes,
	}
	if d.WarmThroughput == nil && d.ProvisionedThroughput == nil {
		limits := t.limits.Load()
		d.WarmThroughput = &warmThroughput{cmp.Or(limits.ReadCapacity, 12000), cmp.Or(limits.WriteCapacity, 4000)}
	}
	return json.Marshal(map[string]description{member: d})
}

func (t *table) update(r *Request) ([]byte, error) {
	d := t.definition
	d.GlobalSecondaryIndexes = slices.Clone(d.GlobalSecondaryIndexes)
	d.DeletionProtectionEnabled = *cmp.Or(r.Protection, &d.DeletionProtectionEnabled)
	d.ProvisionedThroughput = cmp.Or(r.ProvisionedThroughput, d.ProvisionedThroughput)
	changes := len(r.GlobalSecondaryIndexUpdates)
	if changes > 1 || changes == 1 && t.unsettled > 0 {
		return nil, &Fault{Code: "LimitExceededException", Message: "Only 1 online index can be created or deleted simultaneously per table"}
	}
	for _, defined := range r.AttributeDefinitions {
		if slices.ContainsFunc(d.AttributeDefinitions, func(old attributeDefinition) bool {
			return old.AttributeName == defined.AttributeName && old != defined
		}) {
			return nil, fmt.Errorf("attribute %q cannot be redefined", defined.AttributeName)
		}
	}
	d.AttributeDefinitions = slices.Concat(d.AttributeDefinitions, r.AttributeDefinitions)
	for _, change := range r.GlobalSecondaryIndexUpdates {
		switch {
		case change.Create != nil:
			change.Create.IndexStatus = creating
			d.GlobalSecondaryIndexes = append(d.GlobalSecondaryIndexes, *change.Create)
		case change.Delete != nil:
			i := slices.IndexFunc(d.GlobalSecondaryIndexes, func(x Index) bool { return x.IndexName == change.Delete.IndexName })
			if i < 0 {
				return nil, notFound(change.Delete.IndexName)
			}
			d.GlobalSecondaryIndexes[i].IndexStatus = deleting
		}
	}
	if err := t.redefine(d); err != nil {
		return nil, err
	}
	return t.description("TableDescription")
}

func (t *table) describeBackups(*Request) ([]byte, error) { return BackupsJSON(t.recovery), nil }

func (t *table) updateBackups(r *Request) ([]byte, error) {
	t.recovery = r.PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled
	return BackupsJSON(t.recovery), nil
}
