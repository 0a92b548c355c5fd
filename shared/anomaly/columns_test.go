package anomaly_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"
)

func number(text string) float64 {
	parsed, _ := strconv.ParseFloat(text, 64)
	return parsed
}

func scaled(s sheet, column string, factor float64) sheet {
	return s.rewrite(column, func(_ int, old string) string { return fmt.Sprintf("%.4f", number(old)*factor) })
}

func constant(s sheet, column, value string) sheet {
	return s.rewrite(column, func(int, string) string { return value })
}

// drifted moves each price by a percent or two, as a day on the market does.
func drifted(s sheet) sheet {
	random := newRandom()
	return s.rewrite("price", func(_ int, old string) string { return fmt.Sprintf("%.4f", number(old)*(1+0.015*random.NormFloat64())) })
}

func sortedAlone(s sheet, column string) sheet {
	return s.set(column, slices.SortedFunc(slices.Values(s.column(column)), func(a, b string) int { return cmp.Compare(number(a), number(b)) }))
}

func TestMovedValues(t *testing.T) {
	list := suppliers(400)
	large := suppliers(6000)
	small := suppliers(6)
	next := drifted(list)
	third := drifted(next)
	random := newRandom()
	noise := func() sheet {
		return generate(400, func(int) string { return fmt.Sprintf("%.2f", random.NormFloat64()) })
	}
	stock := func() sheet { return generate(3000, func(int) string { return fmt.Sprint(random.IntN(60)) }) }
	ranks := generate(400, func(row int) string { return fmt.Sprint(row + 1) })
	ladder := generate(200, func(row int) string { return fmt.Sprintf("%.4f", math.Pow(1.03, float64(row))) })
	weekly := func(from int) sheet { return generate(100, func(row int) string { return day(7 * (row + from)) }) }
	exchanged := list.column("v")
	exchanged[3], exchanged[9] = exchanged[9], exchanged[3]
	iban, price := []string{"moved_values v"}, []string{"moved_values price"}
	checkChanges(t, []change{
		{name: "shifted", before: []sheet{list}, after: snapshot(list.shift("v", 0)), want: iban},
		{name: "shifted in a delta", before: []sheet{list}, after: delta(list.between(0, 40).shift("v", 0)), want: iban},
		{name: "shifted in a small list", before: []sheet{small}, after: snapshot(small.shift("v", 0)), want: iban},
		{name: "the end of a large list shifted", before: []sheet{large}, after: snapshot(large.shift("v", 5990)), want: iban},
		{name: "shuffled", before: []sheet{large}, after: snapshot(large.set("v", shuffled(large.column("v")))), want: iban},
		{name: "few values shifted", before: []sheet{list}, after: snapshot(list.shift("country", 0)), want: []string{"moved_values country"}},
		{name: "numbers sorted alone", before: []sheet{list}, after: snapshot(sortedAlone(list, "price")), want: price},
		{name: "daily prices half shifted", before: []sheet{list}, after: snapshot(next.shift("price", 200)), want: price},
		{name: "a short list of them half shifted", before: []sheet{list.between(0, 44)}, after: snapshot(next.between(0, 44).shift("price", 22)), want: price},
		{name: "daily prices sorted alone", before: []sheet{list}, after: snapshot(sortedAlone(next, "price")), want: price},
		{name: "steady prices shuffled", before: []sheet{list, next}, after: snapshot(third.set("price", shuffled(third.column("price")))), want: price},

		{name: "whole rows reordered", before: []sheet{list}, after: snapshot(next.reversed())},
		{name: "two values exchanged", before: []sheet{list}, after: snapshot(list.set("v", exchanged))},
		{name: "new values every day", before: []sheet{noise(), noise()}, after: snapshot(noise())},
		{name: "always sorted by them", before: []sheet{sortedAlone(noise(), "v")}, after: snapshot(sortedAlone(noise(), "v").set("id", shuffled(list.column("id"))))},
		{name: "small counts", before: []sheet{stock()}, after: snapshot(stock())},
		{name: "ranks", before: []sheet{ranks}, after: snapshot(ranks.set("v", shuffled(ranks.column("v"))))},
		{name: "row numbers", before: []sheet{ranks}, after: snapshot(ranks.reversed().set("v", ranks.column("v")))},
		{name: "a rise as large as the steps of a sorted list", before: []sheet{ladder}, after: snapshot(scaled(ladder, "v", 1.03))},
		{name: "a schedule put off by a week", before: []sheet{weekly(0)}, after: snapshot(weekly(1))},
	})
}

func swapped(s sheet, a, b string) sheet { return s.set(a, s.column(b)).set(b, s.column(a)) }

func TestSwappedColumns(t *testing.T) {
	list := suppliers(300)
	prices := list.with("cost", func(row int) string { return fmt.Sprint(0.5 * number(list[row+1][4])) })
	yesNo := []string{"open", "closed"}
	flags := generate(100, func(row int) string { return yesNo[row%2] }).with("w", func(row int) string { return yesNo[1-row%2] })
	checkChanges(t, []change{
		{name: "texts", before: []sheet{list}, after: snapshot(swapped(list, "name", "v")), want: []string{"swapped_columns name"}},
		{name: "daily numbers", before: []sheet{prices}, after: snapshot(swapped(drifted(prices), "cost", "price")), want: []string{"swapped_columns cost"}},
		{name: "overwritten", before: []sheet{list}, after: snapshot(list.set("country", list.column("name"))), want: []string{"swapped_columns country"}},
		{name: "the previous price", before: []sheet{prices}, after: snapshot(drifted(prices).set("cost", prices.column("price")))},
		{name: "opposite flags", before: []sheet{flags}, after: snapshot(swapped(flags, "v", "w"))},
	})
}

func TestEmptiedColumn(t *testing.T) {
	list := suppliers(400)
	clearing := func(test func(row int) bool) sheet {
		return list.rewrite("v", func(row int, old string) string {
			if test(row) {
				return ""
			}
			return old
		})
	}
	sparse := clearing(func(row int) bool { return row%10 > 0 })
	held := []string{"emptied_column v"}
	checkChanges(t, []change{
		{name: "nearly all", before: []sheet{list}, after: snapshot(clearing(func(row int) bool { return row > 2 })), want: held},
		{name: "in a delta", before: []sheet{list}, after: delta(constant(list, "v", "").between(0, 30)), want: held},
		{name: "a third", before: []sheet{list}, after: snapshot(clearing(func(row int) bool { return row%3 == 0 }))},
		{name: "what few rows had", before: []sheet{sparse}, after: snapshot(constant(list, "v", ""))},
		{name: "a delta clears a flag", before: []sheet{constant(list, "v", "blocked")}, after: delta(constant(list, "v", "").between(0, 30))},
		{name: "a tiny list", before: []sheet{list.between(0, 4)}, after: snapshot(constant(list, "v", "").between(0, 4))},
	})
}

func TestFilledDown(t *testing.T) {
	list := suppliers(400)
	dates := generate(400, day)
	batches := generate(400, func(row int) string { return "export " + day(row%20) })
	half := list.rewrite("v", func(row int, _ string) string { return list[min(row, 250)+1][1] })
	checkChanges(t, []change{
		{name: "all", before: []sheet{list}, after: snapshot(constant(list, "price", list[1][4])), want: []string{"filled_down price"}},
		{name: "from the middle", before: []sheet{list}, after: snapshot(half), want: []string{"filled_down v"}},
		{name: "an old date", before: []sheet{dates}, after: snapshot(constant(dates, "v", day(20))), want: []string{"filled_down v"}},
		{name: "today's date", before: []sheet{dates}, after: snapshot(constant(dates, "v", day(500)))},
		{name: "the next batch", before: []sheet{batches}, after: snapshot(constant(batches, "v", "export "+day(20)))},
		{name: "one of a few values", before: []sheet{list}, after: snapshot(constant(list, "country", "DE"))},
		{name: "a delta with one price", before: []sheet{list}, after: delta(constant(list, "price", "9.99").between(0, 50))},
	})
}

func TestRescaledNumbers(t *testing.T) {
	list := suppliers(400)
	random := newRandom()
	wild := func() sheet {
		return generate(400, func(int) string { return fmt.Sprintf("%.3f", math.Exp(3*random.NormFloat64())) })
	}
	ones := generate(400, func(int) string { return "1" })
	rescaled := []string{"rescaled_numbers price"}
	checkChanges(t, []change{
		{name: "cents", before: []sheet{list}, after: snapshot(scaled(list, "price", 100)), want: rescaled},
		{name: "hundreds", before: []sheet{list}, after: snapshot(scaled(list, "price", 0.01)), want: rescaled},
		{name: "a few rows", before: []sheet{list}, after: delta(scaled(list, "price", 100).between(0, 5)), want: rescaled},
		{name: "daily prices in cents", before: []sheet{list}, after: snapshot(scaled(drifted(list), "price", 100)), want: rescaled},
		{name: "signs", before: []sheet{list}, after: snapshot(scaled(drifted(list), "price", -1)), want: []string{"changed_sign price"}},
		{name: "a rise of 3%", before: []sheet{list}, after: snapshot(scaled(list, "price", 1.03))},
		{name: "doubled", before: []sheet{list}, after: snapshot(scaled(list, "price", 2))},
		{name: "one correction", before: []sheet{list}, after: delta(scaled(list, "price", 100).between(0, 1))},
		{name: "numbers of any size", before: []sheet{wild()}, after: snapshot(wild())},
		{name: "some quantities from 1 to 10", before: []sheet{ones}, after: delta(constant(ones, "v", "10").between(0, 50))},
	})
}
