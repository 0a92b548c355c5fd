package anomaly

import (
	"slices"

	"sluice/shared/finding"
)

// habit is a finding that a person has approved. It is stored as JSON.
//
// It is usual for as long as it keeps coming back, so a feed that always does this is held once. But an approval
// of what happens only once must not switch its check off, so a habit lapses after a few runs without it.
// A second approval shows the feed's rhythm, such as a monthly purge, and the habit then lasts for twice that interval.
type habit struct {
	Kind   finding.Kind `json:"kind"`
	Column uint32       `json:"column"`
	// Rows is the most that were approved.
	Rows int `json:"rows"`
	// Seen is the value of scopeHistory.Runs when it was last found, and Lasts for how many more runs it is usual.
	Seen  int `json:"seen"`
	Lasts int `json:"lasts"`
}

const (
	// firstApprovalLasts is in runs that change something.
	firstApprovalLasts = 2
	// A habit that has lapsed is kept for so many runs, to tell a second approval from a first.
	lapsedHabitKept = 100
	maxHabits       = 2 * maxColumns
)

func (h habit) isAbout(f finding.Finding) bool {
	return h.Kind == f.Kind && h.Column == nameHash(f.Column)
}

// covers reports whether the approval extends to a finding of that size.
// Whoever approves the loss of 3% of the rows, or one garbled name, has not approved ten times as much.
func (h habit) covers(f finding.Finding) bool {
	const slack = 5
	isBounded := isAboutDeletions(f) || f.Kind == finding.GarbledText || f.Kind == finding.LostDigits || f.Kind == finding.MovedValues
	return h.isAbout(f) && (!isBounded || f.Rows <= h.Rows+h.Rows/2+slack)
}

func (h scopeHistory) isHabit(f finding.Finding) bool {
	return slices.ContainsFunc(h.Habits, func(known habit) bool { return known.covers(f) && h.Runs < known.Seen+known.Lasts })
}

// nextHabits returns the habits after the run of that number.
func nextHabits(habits []habit, run int, v verdict) []habit {
	next := slices.DeleteFunc(slices.Clone(habits), func(h habit) bool { return run > h.Seen+max(h.Lasts, lapsedHabitKept) })
	for i := range next {
		if slices.ContainsFunc(v.habitual, next[i].isAbout) {
			next[i].Seen = run
		}
	}
	for _, f := range v.approved {
		at := slices.IndexFunc(next, func(h habit) bool { return h.isAbout(f) })
		if at < 0 {
			next = append(next, habit{Kind: f.Kind, Column: nameHash(f.Column), Rows: f.Rows, Seen: run, Lasts: firstApprovalLasts})
			continue
		}
		h := &next[at]
		h.Rows = max(h.Rows, f.Rows)
		h.Lasts = max(h.Lasts, 2*(run-h.Seen))
		h.Seen = run
	}
	return latest(next, maxHabits)
}
