package classify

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
	summaryWords = words.NewSet(`average, avg, mean, median, min, minimum, max, maximum, count, tax, vat, net, gross,
		durchschnitt, mwst, ust, netto, brutto, tva, iva, btw, dph`)

	// noteWords are found in the stamps, headings and labels under a table, and hardly in a key.
	noteWords = words.NewSet(`by, as, end, note, notes, footnote, footnotes, legend, definitions, abbreviations, comment, comments,
		source, sources, copyright, confidential, restricted, unclassified, draft, provisional, preliminary, revised, unaudited, only,
		author, owner, signature, signed, approved, checked, updated, page, pages, period, report, figures,
		internal, vertraulich, entwurf, legende, anmerkung, anmerkungen, hinweise, erstellt, ende, bearbeiter, geprüft, unterschrift,
		vypracoval, schválil, podpis`)

	placeholderWords = words.NewSet(`n/a, na, n.a., n/d, k.a., none, null, nil, nan, unknown, missing, tbd, tba, tbc, pending, call, poa,
		on request, free, ?, ., #n/a, \n`)

	// remarkStart matches the ways in which reports open a remark.
	remarkStart = regexp.MustCompile(`(?i)^(?:\*+ ?\pL|©|[-=*]{3,} .* [-=*]{3,}$|` +
		`\(?\d+ (?:rows?|records?|items?|lines?)(?:\(s\))?(?: \pL+ed| found)?[.)]*$|SQL> |` +
		`no (?:rows|records|data|results)\b|(?:[-*=] *)*end of (?:the )?(?:report|file|data|list|table|export)\b|eof$|page \d+\b|` +
		`(?:generated|printed|exported|prepared|extracted|last updated) (?:on|at|by|from)\b|(?:created|updated|run) (?:on|at|by|from)\b.*[\d:]|` +
		`(?:notes?|sources?|remarks?|contact|disclaimer|generated|printed|exported|` +
		`rows|records|count|elapsed|completion time|quelle|hinweis|stand|remarque|fuente|fonte|nota|bron|zdroj|poznámka|źródło|källa) ?: +\S)`)
	// noteHeading does so after a blank row.
	noteHeading = regexp.MustCompile(`(?i)^(?:notes?$|legend$|\pL[\pL .]{1,30}: +\S)`)

	// statement matches what prose has and a name lacks: a common verb, a participle with its preposition, or a full stop.
	statement = regexp.MustCompile(`\b(?:is|are|was|were|be|has|have|will|may|must|can|not|[Pp]lease|[Ss]ee|\pL{2,}ed (?:by|from|on|at|in|to|for)|` +
		`ist|sind|wird|werden|nicht|[Bb]itte|est|sont|pas)\b|\p{Ll}{5}[.!]$`)

	// technicalName matches what a system's name for a column looks like: vendor_id, vendorId, #org+name.
	technicalName = regexp.MustCompile(`^(?:\pL[\pL\d]*_\pL\w*|[a-z]{2,}(?:[A-Z][a-z]+)+|#\pL[\w +]*)$`)
	// typeName matches what a template says under a column's name.
	typeName = regexp.MustCompile(`^(?i:string|text|n?(?:var)?char|int(?:eger)?|dec(?:imal)?|numeric|number|float|bool(?:ean)?|date(?:time)?|` +
		`required|optional|mandatory|pflicht(?:feld)?)` +
		`(?:\([\d, ]+\)|\d+)?$`)

	dotted      = regexp.MustCompile(`^\S+[./]\pL\S*$`)
	groupedCode = regexp.MustCompile(`^(?:[A-Z]{2}|[+(])?\d[\d ()/.-]{6,}$`)
	// fewWords are two, or three in capitals. A single letter is the mark of a footnote.
	fewWords = regexp.MustCompile(`^(?:\pL[\pL\d_./-]+(?: [\pL\d_./-]+)?|\p{Lu}{2,}(?: [\p{Lu}\d]+){2})$`)

	// markupStart takes an unknown tag only if it has an attribute or is closed, since a column may be named <DATE>.
	markupStart = regexp.MustCompile(`(?i)^(?:<(?:!doctype|!--|\?xml|(?:html|head|body|meta|script|title|div|form|h1|table|br)\b)|` +
		`<[a-z][^<>]*(?:=|/>)|<[a-z].*</[a-z]|\[?\{\s*(?:"|$))`)
)

// EndsAsLabel reports whether text ends as "Valid from:" does.
func EndsAsLabel(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "=") || strings.HasSuffix(text, "：")
}

// isRule reports whether text is only a drawn line, such as -----.
func isRule(text string) bool { return strings.Trim(text, "-=_*+–— ") == "" }

// IsComment tells "# exported daily" from the order "#1001" and the colour "#fff".
func IsComment(text string) bool {
	return text == "#" || strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "##") || strings.HasPrefix(text, "// ") ||
		strings.HasPrefix(text, "-- ") || strings.HasPrefix(text, "#") && strings.Contains(text, " ") && !isDigit(text[1])
}

// IsProse tells a sentence, or the heading of some notes, from a name, whose words mostly have capitals.
func IsProse(text string) bool {
	all := strings.Fields(text)
	lower := len(slices.DeleteFunc(slices.Clone(all), func(word string) bool { return !StartsLower(word) }))
	return len(all) >= 4 && lower*2 > len(all) || lower >= 2 && strings.HasSuffix(text, ".") || noteHeading.MatchString(text)
}

// IsStatement reports whether prose says something, as a name such as "Action contre la faim" does not.
func IsStatement(text string) bool {
	return statement.MatchString(text) || noteHeading.MatchString(text)
}

// MayBeKey reports whether text is a few words, such as MISC or "One time", that do not label a total, a note or a value.
func MayBeKey(text string) bool {
	isLabel := totalsWords.Has(text) || summaryWords.Has(text) || words.LooksLikeColumnName(text) || remarkStart.MatchString(text+": x")
	return fewWords.MatchString(text) && !isLabel && !slices.ContainsFunc(strings.Fields(text), noteWords.Has)
}

// IsGroupName reports whether text is a usual name of a word or two, such as "Billing address", and so no banner.
func IsGroupName(text string) bool {
	return words.LooksLikeColumnName(text) && !strings.ContainsAny(text, ":./0123456789") && strings.Count(text, " ") <= 1
}

// StartsLower reports whether text starts with a small letter.
func StartsLower(text string) bool { return strings.IndexFunc(text, unicode.IsLower) == 0 }

// IsUpper reports whether text has no small letter.
func IsUpper(text string) bool { return !strings.ContainsFunc(text, unicode.IsLower) }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// IsMarkup reports whether text is the start of a web page, or of XML or JSON.
func IsMarkup(text string) bool { return markupStart.MatchString(text) }

// IsSystemName reports whether text is written as a system's name for a column or a type: LIFNR, vendor_id, char(10).
func IsSystemName(text string) bool {
	return IsUpper(text) && !strings.Contains(text, " ") || technicalName.MatchString(text) || typeName.MatchString(text)
}

// NamesAgain reports whether text is a type, a tag such as #org, or a column's name in another spelling, as org_acronym is of "Org acronym".
func NamesAgain(text, name string) bool {
	word, _, _ := strings.Cut(name, " ")
	isRespelled := len(word) > 2 && strings.Contains(strings.ToLower(text), strings.ToLower(word))
	return isRespelled || typeName.MatchString(text) || strings.HasPrefix(text, "#") && technicalName.MatchString(text)
}

// IsStamp reports whether text is like "Confidential" or "Prepared by".
func IsStamp(text string) bool {
	return noteWords.Has(text) || strings.HasSuffix(strings.ToLower(text), " by")
}

// IsProperName reports whether each word starts with a capital, as in "Dora AG" but not in "Cost centre".
func IsProperName(text string) bool { return !slices.ContainsFunc(strings.Fields(text), StartsLower) }
