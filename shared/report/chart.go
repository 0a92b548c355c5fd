package report

import (
	"fmt"
	"slices"

	"sluice/shared/ledger"
)

// A chart has a labelled lane for each kind of change, so that colour is not needed to tell them apart.
// Heights are in pixels and widths in percent, so that its text keeps its size on any screen.
const (
	laneHeight = 46
	fullBar    = 24
	brokenBar  = 30
	minBar     = 2
	minSlots   = 12
)

type chart struct {
	Lanes []lane
	Slots []slot
	// Scale is the count that fills a bar. Broken means that some bar is off it.
	Scale  int
	Broken bool
	Legend []mark
	// LongNumbers means that only every other run has room for its number.
	LongNumbers bool
}

type lane struct {
	Name string
	Base int
}

// slot is one run's place, the oldest first.
type slot struct {
	Run                                    ledger.Run
	Left, Width, Middle, BarLeft, BarWidth percent
	Mark                                   mark
	Bars                                   []bar
}

type bar struct {
	Lane, Label string
	Top, Height int
	// Peak is the lane's tallest, whose label stays on a narrow screen.
	Broken, Peak bool
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

type mark struct{ Sign, Meaning, Tone string }

func markOf(run ledger.Run) mark {
	switch {
	case run.Status == ledger.Failed:
		return mark{Sign: "×", Meaning: "refused", Tone: "bad"}
	case run.Status == ledger.Stalled || run.Status == ledger.Abandoned:
		return mark{Sign: "!", Meaning: "stalled or abandoned (hollow bars are as planned)", Tone: "bad"}
	case run.Status == ledger.Applying:
		return mark{Sign: "›", Meaning: "unfinished (hollow bars are as planned)", Tone: "plain"}
	case run.Status == ledger.Superseded:
		return mark{Sign: "–", Meaning: "superseded", Tone: "plain"}
	case run.Action == ledger.ActionRollback:
		return mark{Sign: "↺", Meaning: "rollback", Tone: "plain"}
	case run.Rejected > 0:
		return mark{Sign: "△", Meaning: "rows rejected", Tone: "late"}
	}
	return mark{Sign: "✓", Meaning: "succeeded", Tone: "plain"}
}

func changesOf(run ledger.Run) []int { return []int{run.Inserted, run.Updated, run.Deleted} }

// scaleOf ignores the runs that dwarf a typical one, as a first load does.
func scaleOf(runs []ledger.Run) int {
	const outlierFactor = 8
	var sizes []int
	for _, run := range runs {
		size := slices.Max(changesOf(run))
		if size > 0 {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	typical := sizes[(len(sizes)-1)/2]
	return slices.Max(slices.DeleteFunc(sizes, func(size int) bool { return size > outlierFactor*typical }))
}

// Chart is nil for a dataset that has never had rows to change.
func (d *datasetView) Chart() *chart {
	if d.Stored.Table.Name == "" && d.Active == nil {
		return nil
	}
	c := &chart{Scale: scaleOf(d.Runs)}
	width := 100 / percent(max(len(d.Runs), minSlots))
	for _, run := range slices.Backward(d.Runs) {
		left, barWidth := width*percent(len(c.Slots)), min(width*0.7, 4)
		middle := left + width/2
		c.Slots = append(c.Slots, slot{
			Run: run, Mark: markOf(run),
			Left: left, Width: width, Middle: middle,
			BarLeft: middle - barWidth/2, BarWidth: barWidth,
		})
		c.LongNumbers = run.Number >= 1000
		if !slices.Contains(c.Legend, markOf(run)) {
			c.Legend = append(c.Legend, markOf(run))
		}
	}
	for _, name := range []string{"inserted", "updated", "deleted"} {
		c.addLane(name)
	}
	return c
}

func (c *chart) addLane(name string) {
	l := lane{Name: name, Base: laneHeight * (len(c.Lanes) + 1)}
	var peak *bar
	largest := 0
	for i := range c.Slots {
		s := &c.Slots[i]
		changes := changesOf(s.Run)[len(c.Lanes)]
		if changes == 0 {
			continue
		}
		b := bar{Lane: name, Label: compact(changes), Height: max(fullBar*changes/c.Scale, minBar)}
		if changes > c.Scale {
			b.Height = brokenBar
			b.Broken = true
			c.Broken = true
		}
		b.Top = l.Base - b.Height
		s.Bars = append(s.Bars, b)
		if changes > largest {
			peak, largest = &s.Bars[len(s.Bars)-1], changes
		}
	}
	if peak != nil {
		peak.Peak = true
	}
	c.Lanes = append(c.Lanes, l)
}
