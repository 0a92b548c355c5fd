// Package words knows what the words in a column's name suggest about its values.
package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Set is a set of words or short phrases in lower case.
type Set map[string]bool

// NewSet makes a set of a comma-separated list.
func NewSet(list string) Set {
	set := Set{}
	for word := range strings.SplitSeq(list, ",") {
		set[strings.TrimSpace(word)] = true
	}
	return set
}

// Has reports whether text is in the set, in any letter case.
func (s Set) Has(text string) bool { return len(text) <= 32 && s[strings.ToLower(text)] }

var (
	// codeWords say that a column's digits identify something, unless one of quantityWords stands beside them.
	codeWords = NewSet(`id, ids, code, key, zip, postal, postcode, phone, telephone, tel, mobile, fax, account, acct, iban, bic,
		swift, routing, sku, ean, gtin, upc, isbn, ssn, tin, ein, duns, ref, reference, serial, pin, identifier, version, ip, gl, plz,
		konto, telefon, blz, kod, kód, psč, psc, ičo, ico, dič, číslo, cod, codice, codigo, código, siret, siren, nif, cif, cnpj, cpf,
		bukrs, werks, kostl, wbs, hts`)
	// closingCodeWords do so only at the end of a name: "invoice number", but not "number sold".
	closingCodeWords = NewSet(`no, nr, num, number, nbr, numero, número, numéro, #, center, centre, symbol`)
	quantityWords    = NewSet(`amount, amt, balance, price, cost, costs, total, sum, qty, quantity, count, rate, limit, fee, fees,
		charge, salary, revenue, sales, budget, weight, stock, year, age, days, minutes, hours, percent, size, length, population,
		betrag, preis, menge, saldo, anzahl, cena, montant, prix, importe, precio`)
	dateWords = NewSet(`date, datum, fecha, since, until, from, valid, created, updated, modified, expires, expiry, born, dob`)
	// otherColumnWords are the rest of what is often a column's name.
	otherColumnWords = NewSet(`name, description, date, city, country, address, street, status, type, category, unit, email,
		currency, ccy, iso, uom, item, product, value, title, region, vendor, supplier, customer, material, plant, ticker, surname,
		column, field, line, desc, waers,
		bezeichnung, datum, ort, land, nom, nombre, název`)

	// These suffixes end codes' names in languages and systems that run words together.
	codeSuffix       = regexp.MustCompile(`(?:...(?:code|nummer|number|nr|konto|phone|id)|コード|番号|编号|编码|代码|번호|코드)$`)
	suffixExceptions = regexp.MustCompile(`(?:paid|bid|valid|acid|grid|liquid|fluid|solid|hybrid|rapid|inr)$`)
)

// split cuts a name at punctuation and at the capitals of camelCase.
func split(name string) []string {
	var spaced []rune
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || r == '#' {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(string(spaced), func(r rune) bool { return !unicode.IsLetter(r) && r != '#' })
}

// SuggestsCode reports whether digits under that name identify something rather than count it.
func SuggestsCode(name string) bool {
	words := split(name)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	hasSuffix := codeSuffix.MatchString(last) && !suffixExceptions.MatchString(last)
	if codeWords[last] || closingCodeWords[last] || hasSuffix {
		return !slices.Contains(words, "per") && !slices.Contains(words, "of")
	}
	return slices.ContainsFunc(words, codeWords.Has) && !SuggestsQuantity(name)
}

// IsQuantity reports whether a word is one such as "amount" or "price".
func IsQuantity(word string) bool { return quantityWords.Has(word) }

// SuggestsQuantity reports whether digits under that name count or measure something.
func SuggestsQuantity(name string) bool { return slices.ContainsFunc(split(name), IsQuantity) }

// SuggestsDate reports whether a column of that name is likely to hold dates.
func SuggestsDate(name string) bool {
	return slices.ContainsFunc(split(name), dateWords.Has) && !SuggestsQuantity(name) && !SuggestsCode(name)
}

// LooksLikeColumnName reports whether text is short, is no code such as ID-17, and ends with a word that often ends a column's name.
func LooksLikeColumnName(text string) bool {
	if len(text) > 40 || strings.ContainsAny(text, "0123456789") && !strings.Contains(text, " ") {
		return false
	}
	words := split(text)
	if len(words) == 0 {
		return false
	}
	return isColumnWord(words[len(words)-1])
}

// IsColumnName asks for more than LooksLikeColumnName, which "Main Street" passes: words that stand apart must all be usual in names.
func IsColumnName(text string) bool {
	words := split(text)
	if len(text) > 40 || len(words) == 0 || strings.Contains(text, "@") || text == "COD" { // more often cash on delivery than a code
		return false
	}
	if !strings.Contains(text, " ") {
		return isColumnWord(words[len(words)-1])
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !isColumnWord(word) })
}

// isColumnWord takes no suffix "id", which Madrid has too.
func isColumnWord(word string) bool {
	hasSuffix := codeSuffix.MatchString(word) && !strings.HasSuffix(word, "id")
	return codeWords[word] || closingCodeWords[word] || quantityWords[word] || otherColumnWords[word] || hasSuffix
}
