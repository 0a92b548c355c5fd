package table

import (
	"regexp"

	"sluice/shared/internal/words"
)

var (
	totalsWords = words.NewSet(`total, totals, grand total, grand totals, subtotal, subtotals, sub-total, sub total, overall total,
		report total, sum, summe, gesamt, gesamtsumme, zwischensumme, gesamtergebnis, ergebnis, insgesamt, celkem, součet, mezisoučet,
		spolu, razem, suma, totaal, subtotaal, eindtotaal, totale, totales, total général, total general, total geral, totaux, sous-total,
		somme, summa, totalt, i alt, yhteensä, összesen, toplam, итого, всего, 合計, 合计, 总计, 総計, 小計, 小计, 합계`)

	// summaryWords label the rows that follow a total.
	summaryWords = words.NewSet(`average, avg, mean, median, min, minimum, max, maximum, count, tax, vat, net, gross, durchschnitt, mwst`)

	fillerWords = words.NewSet(`n/a, na, n.a., n/d, k.a., none, null, nil, nan, unknown, missing, tbd, tba, tbc, pending, call, poa,
		on request, free, ?, ., #n/a, \n`)

	emailAddress = regexp.MustCompile(`^[^\s@]+@[^\s@]+\.\pL+$`)

	// noteStart matches the ways in which reports open a remark.
	noteStart = regexp.MustCompile(`(?i)^(?:\*+ ?\pL|©|\(?\d+ (?:rows?|records?|items?|lines?)(?:\(s\))?(?: \pL+ed| found)?[.)]*$|SQL> |` +
		`no (?:rows|records|data|results)\b|(?:[-*=] *)*end of (?:the )?(?:report|file|data|list|table|export)\b|eof$|page \d+\b|` +
		`(?:generated|printed|exported|created|prepared|extracted|updated|last updated|run) (?:on|at|by|from)\b|` +
		`(?:notes?|sources?|remarks?|contact|disclaimer|generated|printed|exported|rows|records|count|elapsed|completion time|quelle|hinweis|stand): +\S)`)
	// noteHeading does so after a blank row.
	noteHeading = regexp.MustCompile(`(?i)^(?:notes?$|legend$|\pL[\pL .]{1,30}: +\S)`)
)

// saysColumn reports whether text is much like a column's name.
func saysColumn(text string) bool {
	return len(text) <= 40 && words.EndsLikeColumnName(text) && shapeOf(text) == ""
}
