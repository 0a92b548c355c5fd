package anomaly

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice/shared/finding"
	"sluice/shared/record"
)

// damage is one way in which a program spoils a value.
type damage struct {
	kind        finding.Kind
	does, cause string
	// explains reports whether the new text is the old one so damaged. Neither is empty, and they differ.
	explains func(before, after string) bool
	// minRows is 1 for damage that nobody would type.
	minRows int
	// threatens is set for damage that a person might also type, and reports whether it would change a value.
	// A program spoils every value that it can, and a person corrects a few.
	threatens func(before string) bool
	// inChanged is optional, and returns the sampled cells that show the damage although their values have changed too.
	inChanged func(sample cells) cells
}

var damages = [...]damage{
	{
		kind: finding.LostZeros, does: "loses its leading zeros", cause: "a spreadsheet may have read it as numbers",
		explains: losesZeros, minRows: 2, threatens: hasLeadingZero,
	},
	{
		kind: finding.LostDigits, does: "loses the last digits of a long number", cause: "a spreadsheet may have rounded it",
		explains: losesDigits, minRows: 1,
	},
	{
		kind: finding.RoundedNumbers, does: "is rounded", cause: "a spreadsheet may have saved the numbers as it showed them",
		explains: isRounded, minRows: minWholeColumn, threatens: isRoundable,
	},
	{
		kind: finding.GarbledText, does: "has garbled characters", cause: "the file may have been saved in another encoding",
		explains: isGarbled, minRows: 1,
	},
	{
		kind: finding.LostAccents, does: "loses or changes its accented letters", cause: "the file may have been saved in another encoding",
		explains: changesAccents, minRows: minWholeColumn, threatens: func(before string) bool { return !isASCII(before) },
	},
	{
		kind: finding.SwappedDayMonth, does: "has day and month swapped", cause: "a spreadsheet may have read the dates in another locale",
		explains: swapsDayAndMonth, minRows: 3, threatens: func(before string) bool { return swapDayAndMonth(before) != before },
		inChanged: swappedRecentDates,
	},
}

// rewrites count the changed values of a column that follow from their old ones.
type rewrites struct {
	// damaged matches damages.
	damaged [len(damages)]tally
	// grown, shrunk and negated are numbers that keep their digits.
	grown, shrunk, negated tally
	// cut are texts that lose their end. The longest is left with width characters, and atWidth are as long.
	cut            tally
	width, atWidth int
}

func (r *rewrites) add(key rowKey, before, after record.Value) {
	if before.Kind > record.Number || after.Kind > record.Number {
		return
	}
	for i := range damages {
		if damages[i].explains(before.Text, after.Text) {
			r.damaged[i].add(key, before, after)
		}
	}
	if after.Kind == record.String && strings.HasPrefix(before.Text, after.Text) {
		r.addCut(key, before, after)
	}
	// A single digit proves nothing: a quantity does go from 1 to 10.
	digits := strings.Trim(before.Text, "-0.")
	if len(digits) < 2 || !sameDigits(digits, strings.Trim(after.Text, "-0.")) {
		return
	}
	was, wasNumber := parseNumber(before)
	now, isNumber := parseNumber(after)
	switch {
	case !wasNumber || !isNumber:
	case now == -was:
		r.negated.add(key, before, after)
	case now/was > 1:
		r.grown.add(key, before, after)
	case now/was < 1:
		r.shrunk.add(key, before, after)
	}
}

// sameDigits compares two numbers without their decimal points.
func sameDigits(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a = strings.TrimPrefix(a[1:], ".")
		b = strings.TrimPrefix(b[1:], ".")
	}
	return a == "" && b == ""
}

func (r *rewrites) addCut(key rowKey, before, after record.Value) {
	r.cut.add(key, before, after)
	length := utf8.RuneCountInString(after.Text)
	if length > r.width {
		r.width = length
		r.atWidth = 0
	}
	if length == r.width {
		r.atWidth++
	}
}

// damagedValues finds that new values are their old ones damaged.
func damagedValues(e *evidence) []finding.Finding {
	var findings []finding.Finding
	for _, c := range e.columns {
		for i, damage := range damages {
			damaged := &c.rewrites.damaged[i]
			if damaged.rows >= damage.minRows && damage.isSystematic(e, c, damaged) {
				findings = append(findings, *c.finding(damage.kind, damaged.rows, damaged.examples(), damage.does, damage.cause))
				continue
			}
			if damage.inChanged == nil {
				continue
			}
			found := damage.inChanged(c.sample)
			if len(found) > 0 {
				findings = append(findings, *c.finding(damage.kind, e.estimate(c, found), found.examples(), damage.does, damage.cause))
			}
		}
		if isCutToWidth(c) {
			does := fmt.Sprintf("is cut to %d characters", c.rewrites.width)
			findings = append(findings, *c.finding(finding.CutText, c.rewrites.cut.rows, c.rewrites.cut.examples(), does,
				"it may have passed through a narrower field"))
		}
	}
	return findings
}

// isSystematic reports whether the damage has struck most of the values that it could.
func (d damage) isSystematic(e *evidence, c *column, damaged *tally) bool {
	if d.threatens == nil {
		return true
	}
	threatened := c.sample.filled().where(func(c *cell) bool { return d.threatens(c.before.text) })
	// One value in many rows is one coincidence, as when a price list's date goes from 4 March to 3 April.
	if len(threatened) >= minWholeColumn && threatened.distinct(oldValue) == 1 && d.kind != finding.LostZeros {
		return false
	}
	spared := threatened.where(func(c *cell) bool { return !c.isChanged() })
	// A value that changes for another reason hides the damage. But where many do, a few look damaged by chance.
	const chancesPerRow = 3
	changed := threatened.where(func(c *cell) bool { return c.isChanged() && !d.explains(c.before.text, c.after.text) })
	return damaged.rows >= e.estimate(c, spared)+e.estimate(c, changed)/chancesPerRow
}

// swappedRecentDates serves a column such as the date of the last change, whose new values are not the old ones swapped,
// but the next few days' swapped. It returns those cells if nearly all new dates that could be swapped are such.
// A step of about a month, or of whole months, is an ordinary one.
func swappedRecentDates(sample cells) cells {
	const week, month = 7, 45
	dates := sample.where(func(c *cell) bool { return c.before.isDate && c.after.isDate })
	if len(dates) == 0 {
		return nil
	}
	last := slices.Max(dates.magnitudes(oldValue))
	isNew := func(c *cell) bool { return c.isChanged() && swapDayAndMonth(c.after.text) != c.after.text }
	swapped := dates.where(func(c *cell) bool {
		meant, _ := parseDays(swapDayAndMonth(c.after.text))
		isRecent := func(days float64, within float64) bool { return last-1 < days && days <= last+within }
		keepsDay := c.before.text[8:10] == c.after.text[8:10]
		return isNew(c) && isRecent(meant, week) && !isRecent(c.after.magnitude, month) && !keepsDay
	})
	if len(swapped) < minWholeColumn || share(len(swapped), len(dates.where(isNew))) < 0.6 {
		return nil
	}
	return swapped
}

// isCutToWidth tells a narrow field from people who shorten texts: most cuts end at one width, and no value is longer.
// Some are shorter, since spaces at the end are trimmed.
func isCutToWidth(c *column) bool {
	r := &c.rewrites
	isLonger := func(c *cell) bool { return int(c.after.length) > r.width }
	return r.width >= 4 && r.atWidth >= 3 && 2*r.atWidth > r.cut.rows && !slices.ContainsFunc(c.sample, isLonger)
}
