package layout

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sluice/shared/internal/words"
)

var (
	totalsWords = words.NewSet(`total, totals, grand total, grand totals, subtotal, subtotals, sub-total, sub total, overall total,
		report total, sum, summe, gesamt, gesamtsumme, zwischensumme, gesamtergebnis, ergebnis, insgesamt, celkem, součet, mezisoučet,
		spolu, razem, suma, totaal, subtotaal, eindtotaal, totale, totales, total général, total general, total geral, totaux, sous-total,
		somme, summa, totalt, i alt, yhteensä, összesen, toplam, итого, всего, 合計, 合计, 总计, 総計, 小計, 小计, 합계`)

	// summaryWords label the rows that follow a total.
	summaryWords = words.NewSet(`average, avg, mean, median, min, minimum, max, maximum, count, tax, vat, net, gross, durchschnitt, mwst`)

	placeholderWords = words.NewSet(`n/a, na, n.a., n/d, k.a., none, null, nil, nan, unknown, missing, tbd, tba, tbc, pending, call, poa,
		on request, free, ?, ., #n/a, \n`)

	emailAddress = regexp.MustCompile(`^[^\s@]+@[^\s@]+\.\pL+$`)

	// noteStart matches the ways in which reports open a remark.
	noteStart = regexp.MustCompile(`(?i)^(?:\*+ ?\pL|©|\(?\d+ (?:rows?|records?|items?|lines?)(?:\(s\))?(?: \pL+ed| found)?[.)]*$|SQL> |` +
		`no (?:rows|records|data|results)\b|(?:[-*=] *)*end of (?:the )?(?:report|file|data|list|table|export)\b|eof$|page \d+\b|` +
		`(?:generated|printed|exported|created|prepared|extracted|updated|last updated|run) (?:on|at|by|from)\b|` +
		`(?:notes?|sources?|remarks?|contact|disclaimer|generated|printed|exported|` +
		`rows|records|count|elapsed|completion time|quelle|hinweis|stand): +\S)`)
	// noteHeading does so after a blank row.
	noteHeading = regexp.MustCompile(`(?i)^(?:notes?$|legend$|\pL[\pL .]{1,30}: +\S)`)
)

// looksLikeColumnName reports whether text is much like a column's name.
func looksLikeColumnName(text string) bool {
	return len(text) <= 40 && words.EndsLikeColumnName(text) && shapeOf(text) == ""
}

func endsAsLabel(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "=") || strings.HasSuffix(text, "：")
}

// isRuler reports whether text is only a drawn line, such as -----.
func isRuler(text string) bool { return strings.Trim(text, "-=_*+–— ") == "" }

// isComment tells "# exported daily" from the order "#1001" and the colour "#fff".
func isComment(text string) bool {
	return text == "#" || strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "##") || strings.HasPrefix(text, "// ") ||
		strings.HasPrefix(text, "-- ") || strings.HasPrefix(text, "#") && strings.Contains(text, " ") && !isDigit(text[1])
}

// isSentence tells prose from a name, whose words mostly have capitals.
func isSentence(text string) bool {
	count, lower := 0, 0
	for word := range strings.FieldsSeq(text) {
		count++
		if unicode.IsLower([]rune(word)[0]) {
			lower++
		}
	}
	return count >= 4 && lower*2 >= count || count >= 3 && lower >= 2 && strings.HasSuffix(text, ".")
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// shapeOf writes each run of digits as 9 and each run of letters as A: SUP-0042 is A-9.
// Text that is no code, because it has a space or no digit, has no shape.
func shapeOf(text string) string {
	if len(text) > 40 || strings.Contains(text, " ") || !strings.ContainsAny(text, "0123456789") {
		return ""
	}
	shape := []rune(text)
	for i, r := range shape {
		if unicode.IsDigit(r) {
			shape[i] = '9'
		} else if unicode.IsLetter(r) {
			shape[i] = 'A'
		}
	}
	return string(slices.Compact(shape))
}

// stemOf returns what a series such as V-1, V-2 or "Page 9", "Page 10" has in common. Email addresses are one series.
func stemOf(text string) string {
	if emailAddress.MatchString(text) {
		return "@"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}
