package anomaly_test

import (
	"fmt"
	"strings"
	"testing"

	"sluice/shared/job"
)

func TestOneDamagedValue(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{before: "123456789012345678", after: "1.23457E+17", want: "lost_digits"},
		{before: "4006381333931", after: "4,00638E+12", want: "lost_digits"},
		{before: "123456789012345678", after: "123456789012345000", want: "lost_digits"},
		{before: "123456789012345678", after: "123456789012346000", want: "lost_digits"},
		{before: "123456789012345678", after: "123457000000000000", want: "lost_digits"},
		{before: "123456789012345678", after: "123456789012345680", want: "lost_digits"},
		{before: "4111111111111118", after: "4111111111111110", want: "lost_digits"},
		{before: "Müller", after: "MÃ¼ller", want: "garbled_text"},
		{before: "Müller", after: "M√ºller", want: "garbled_text"},
		{before: "Müller", after: "M?ller", want: "garbled_text"},
		{before: "Москва", after: "??????", want: "garbled_text"},

		{before: "123456789012345678", after: "123456789012345679"},
		{before: "123456789012345678", after: "123456789099999000"},
		{before: "123456789012345678", after: "9.87654E+17"},
		{before: "123456789012345678", after: "1234567890123456780"},
		{before: "123456789012345678", after: "0"},
		{before: "4111111111111119", after: "4111111111111120"},
		{before: "MÃ¼ller", after: "Müller"},
		{before: "Müller", after: "Muller"},
		{before: "Müller", after: "Mueller"},
		{before: "Уфа", after: "Москва"},
		{before: "00123", after: "123"},
		{before: "Acme Limited", after: "Acme"},
	} {
		t.Run(c.before+" to "+c.after, func(t *testing.T) {
			list := suppliers(50)
			holding := func(value string) sheet { return list.set("v", append([]string{value}, list.column("v")[1:]...)) }
			var want []string
			if c.want != "" {
				want = []string{c.want + " v"}
			}
			newDataset(t, holding(c.before)).want(snapshot(holding(c.after)), want...)
		})
	}
}

// A program damages all the values that it can. A person who makes the same change to a few has corrected them.
func TestDamageThatAPersonMightType(t *testing.T) {
	for _, c := range []struct {
		kind   string
		value  func(row int) string
		damage func(old string) string
	}{
		{
			kind:   "lost_zeros",
			value:  func(row int) string { return fmt.Sprintf("%07d", 37*row+1) },
			damage: func(old string) string { return strings.TrimLeft(old, "0") },
		},
		{
			kind:   "rounded_numbers",
			value:  func(row int) string { return fmt.Sprintf("%d.%d371", 10+row, row%10) },
			damage: func(old string) string { return fmt.Sprintf("%.2f", number(old)) },
		},
		{
			kind:   "rounded_numbers",
			value:  func(row int) string { return fmt.Sprint(4006381333931 + 71234567*row) },
			damage: func(old string) string { return fmt.Sprintf("%.0f", number(fmt.Sprintf("%.5e", number(old)))) },
		},
		{
			kind:   "lost_accents",
			value:  func(row int) string { return fmt.Sprint("Černý ", row) },
			damage: strings.NewReplacer("Č", "È").Replace,
		},
		{
			kind:   "cut_text",
			value:  func(row int) string { return fmt.Sprintf("%d Long Street, Oldtown", 7*row) },
			damage: func(old string) string { return strings.TrimSpace(old[:15]) },
		},
		{
			kind:   "swapped_day_month",
			value:  func(row int) string { return fmt.Sprintf("%d-%02d-%02d", 1900+row, 1+row%5, 6+row%7) },
			damage: func(old string) string { return old[:5] + old[8:] + old[4:7] },
		},
	} {
		t.Run(c.kind, func(t *testing.T) {
			list := generate(200, c.value)
			damaged := func(rows int) file {
				return snapshot(list.rewrite("v", func(row int, old string) string {
					if row < rows {
						return c.damage(old)
					}
					return old
				}))
			}
			d := newDataset(t, list)
			d.want(damaged(200), c.kind+" v")
			d.want(damaged(10))
		})
	}
}

func TestDatesThatChangeDaily(t *testing.T) {
	dated := func(date string) sheet { return generate(100, func(int) string { return date }) }
	checkChanges(t, []change{
		{name: "the next day, swapped", before: []sheet{dated("2025-03-09")}, after: snapshot(dated("2025-10-03")), want: []string{"swapped_day_month v"}},
		{name: "the next day", before: []sheet{dated("2025-03-09")}, after: snapshot(dated("2025-03-10"))},
		{name: "thirty days on", before: []sheet{dated("2025-03-04")}, after: snapshot(dated("2025-04-03"))},
		{name: "the next quarter", before: []sheet{dated("2025-01-01")}, after: snapshot(dated("2025-04-01"))},
	})
}

func TestDroppedSuffixIsNoCut(t *testing.T) {
	list := generate(200, func(row int) string { return fmt.Sprintf("Acme %s%d Ltd", strings.Repeat("x", row%9), row) })
	newDataset(t, list).want(snapshot(list.rewrite("v", func(_ int, old string) string { return strings.TrimSuffix(old, " Ltd") })))
}

func TestDeclaredChangeIsNoDamage(t *testing.T) {
	list := generate(200, func(row int) string { return fmt.Sprintf("%07d", row+1) })
	newDataset(t, list).want(snapshot(list).declaring("v", job.Column{Type: "number"}))
}

func TestNewNormaliserIsNoDamage(t *testing.T) {
	list := generate(200, func(row int) string { return fmt.Sprint("café ", row) })
	d := newDataset(t, list)
	d.load(snapshot(list).declaring("v", job.Column{Normalize: "text"}))
	d.want(snapshot(list.shift("v", 0)).declaring("v", job.Column{Normalize: "text"}), "moved_values v")
}
