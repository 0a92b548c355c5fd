package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"sluice/shared/job"
	"sluice/shared/record"
)

const (
	// gone is the price that delete_when looks for.
	gone      = "GONE"
	notAPrice = "12 apples"
)

// row holds values that a guess would change: a code with leading zeros, and a price with more digits than a float has.
// Its id is as it must be stored.
type row struct{ id, code, price string }

// codes are those that senders mean.
var codes = []string{"000", "001", "002", "007"}

// companies has the name that goes with a code, whether or not that has lost its zeros.
var companies = map[string]string{"0": "Okker Kabel GmbH", "1": "Okker Kabel AG", "2": "Vltava Packaging sro", "7": "Quillon Pumps Ltd"}

// name is a column that comes and goes with the code, so the model need not track it.
func (r row) name() string { return companies[strings.TrimPrefix(r.code, "00")] }

// keyType is what the id column is to a dataset.
type keyType int

const (
	textKey keyType = iota
	numberKey
	dateKey
	// noKey makes it a column like any other.
	noKey
)

// declaration returns the id column's settings, if it needs any.
func (k keyType) declaration() string {
	switch k {
	case numberKey:
		return `{"type": "number"}`
	case dateKey:
		return `{"type": "date", "format": "DD.MM.YYYY"}`
	default:
		return ""
	}
}

func (k keyType) id(i int) string {
	switch k {
	case numberKey:
		return fmt.Sprint(100 + i)
	case dateKey:
		return time.Date(2024, time.March, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	default:
		return fmt.Sprint("k", i)
	}
}

// cell writes an id as the sender does.
func (k keyType) cell(id string) string {
	if k != dateKey {
		return id
	}
	parts := strings.Split(id, "-")
	slices.Reverse(parts)
	return strings.Join(parts, ".")
}

// item returns the row as it must be stored.
func (k keyType) item(r row) record.Item {
	id := record.StringOf(r.id)
	if k == numberKey {
		id.Kind = record.Number
	}
	fields := []record.Field{{Name: "id", Value: id}}
	if r.code != "" {
		fields = append(fields, record.Field{Name: "code", Value: record.StringOf(r.code)})
		fields = append(fields, record.Field{Name: "name", Value: record.StringOf(r.name())})
	}
	if r.price != "" {
		fields = append(fields, record.Field{Name: "price", Value: record.Value{Kind: record.Number, Text: r.price}})
	}
	return record.NewItem(fields)
}

// content is what a file, a sheet or a set of parts holds for a dataset.
type content struct {
	action    job.Action
	rows      []row
	lacksCode bool
	// garbled content cannot be read, and zeroBytes content has not even a header.
	garbled, zeroBytes bool
}

func newCleanContent(r *rand.Rand, key keyType, keyCount int, action job.Action) content {
	c := content{action: action}
	// Snapshots differ only in the last third of their keys, so they always pass for versions of one thing.
	always := keyCount * 2 / 3
	share := pick(r, 0, 0.8, 0.8, 0.8, 1)
	if action != job.Replace {
		always = 0
		share = pick(r, 0.1, 0.2, 0.5)
		c.lacksCode = oneIn(r, 4)
	}
	for i := range keyCount {
		if i >= always && r.Float64() >= share {
			continue
		}
		next := row{id: key.id(i), price: pick(r, "", "0.1", "12345678901234567.89")}
		if !c.lacksCode {
			next.code = fmt.Sprint("00", r.IntN(3))
		}
		if action == job.Upsert && oneIn(r, 5) {
			next.price = gone
		}
		c.rows = append(c.rows, next)
		if key == noKey && oneIn(r, 10) {
			c.rows = append(c.rows, next)
		}
	}
	return c
}

// newContent makes content that may have a flaw.
func newContent(r *rand.Rand, key keyType, keyCount int, action job.Action) content {
	c := newCleanContent(r, key, keyCount, action)
	flaw := r.IntN(20)
	switch {
	case flaw == 0:
		c.garbled = true
	case flaw == 1:
		c.rows = nil
	case flaw == 2:
		c.rows = nil
		c.zeroBytes = true
	case len(c.rows) < 3: // a bad row at either end could pass for a title or a note
	case flaw == 3 && key != noKey:
		c.rows = slices.Insert(c.rows, 1, row{code: c.rows[0].code, price: "1"})
	case flaw == 4 && action != job.Delete:
		c.rows[1].price = notAPrice
	case flaw == 5 && action == job.Replace:
		c.rows = append(c.rows, row{id: c.rows[0].id, code: "007", price: "1"})
	case flaw <= 7 && action == job.Replace: // a trip through a spreadsheet, though the first row keeps the column text
		for i := 1; i < len(c.rows); i++ {
			c.rows[i].code = strings.TrimPrefix(c.rows[i].code, "00")
		}
	}
	return c
}

// cells returns the header and the rows.
func (c content) cells(key keyType) [][]string {
	columns := 4
	if c.lacksCode {
		columns = 2
	}
	cells := [][]string{[]string{"id", "price", "code", "name"}[:columns]}
	for _, r := range c.rows {
		cells = append(cells, []string{key.cell(r.id), r.price, r.code, r.name()}[:columns])
	}
	return cells
}

func (c content) csv(key keyType) string {
	if c.zeroBytes {
		return ""
	}
	var text strings.Builder
	for _, cells := range c.cells(key) {
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	if c.garbled {
		text.WriteString("k0,\xff\n")
	}
	return text.String()
}
