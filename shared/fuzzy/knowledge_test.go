package fuzzy

import (
	"slices"
	"strings"
	"testing"
)

// bothSizes runs check on records alone, which are all scored, and among many others, where they must be found first.
func bothSizes(t *testing.T, records []string, check func(t *testing.T, x *Index)) {
	t.Helper()
	others := inventedNames(200)
	if strings.Contains(records[0], "|") {
		for n := range others {
			others[n] += "|1 Mill Lane"
		}
	}
	for name, all := range map[string][]string{"small": records, "large": slices.Concat(records, others)} {
		t.Run(name, func(t *testing.T) { check(t, openIndex(t, segmentBytes(t, all, noPartition))) })
	}
}

// wantResults checks lines of the form "query = first record; other record". A lone answer must be the first record.
func wantResults(t *testing.T, want Result, cases map[string]string) {
	t.Helper()
	for name, line := range cases {
		query, records, _ := strings.Cut(line, " = ")
		t.Run(name, func(t *testing.T) {
			bothSizes(t, strings.Split(records, "; "), func(t *testing.T, x *Index) {
				hits := x.Query(strings.Split(query, "|")).Search(Search{})
				got := decide(hits)
				if got != want || want == One && hits[0].Document != 0 {
					t.Errorf("%s: got %s %v, want %s", line, got, hits, want)
				}
			})
		})
	}
}

func TestTheSameCompanyIsFound(t *testing.T) {
	wantResults(t, One, map[string]string{
		"accent spelt out":              "Gruenhaeuser GmbH = Grünhäuser GmbH",
		"accent dropped":                "Grunhauser = Gruenhaeuser GmbH",
		"nordic accents":                "Soerby Aalund AS = Sørby Ålund A/S",
		"punctuation":                   "j.k.t. kabel s.r.o. = JKT Kabel sro",
		"ampersand":                     "Pike and Wren = Pike & Wren LLP",
		"long legal form":               "Tervo Société Anonyme = Tervo S.A.; Tervo GmbH",
		"polish legal form":             "Wilga spółka z ograniczoną odpowiedzialnością = Wilga Sp. z o.o.; Wilga S.A.",
		"mistyped legal form":           "Quillon lncorporated = Quillon Inc.; Quillon Ltd",
		"cut legal form":                "Quillon Gm = Quillon GmbH",
		"abbreviations":                 "Gebr. Okker Intl Mfg = Gebrüder Okker International Manufacturing",
		"own abbreviation":              "Okker Kältet. GmbH = Okker Kältetechnik GmbH",
		"acronym":                       "Okker HVS = Okker Heating Ventilation Sanitation",
		"word order":                    "Varga Ilona = Ilona Varga",
		"run together":                  "BlueheronFoodsLtd = Blue Heron Foods Limited",
		"broken apart":                  "Thistle down System s = Thistledown Systems Ltd",
		"typing slips":                  "Thsitledown Bakry = Thistledown Bakery Ltd",
		"scanning slips":                "Harnmer5mith T00ls = Hammersmith Tools Ltd",
		"cut query":                     "Northumbrian Precision Inst = Northumbrian Precision Instruments and Gauges Ltd",
		"cut record":                    "Northumbrian Precision Instruments Ltd = Northumbrian Precision Instrum",
		"words around":                  "Zahlbar an: Okker GmbH, Lüneburg = Okker GmbH",
		"care of":                       "Quillon Ltd c/o Fenwick Factoring = Quillon Ltd",
		"first name left out":           "Okker Kabel GmbH = Heinrich Okker Kabel GmbH",
		"numerals":                      "Larch Fund 3 = Larch Fund III LP; Larch Fund II LP; Larch Fund LP",
		"exact beside a twin":           "Okker Kabel GmbH = Okker Kabel GmbH; Okker Kabel GmbH & Co. KG; Ocker Kabel GmbH",
		"leading legal form":            "SARL Tervo = Tervo SARL; Tervo SA",
		"name like a form":              "SAS Okker = SAS Okker Inc",
		"partnership":                   "Okker GmbH u. Co. KG = Okker GmbH & Co. KG; Okker GmbH",
		"letter for and":                "Varga y Tervo SL = Varga & Tervo, S.L.",
		"initial":                       "H. Okker GmbH = Heinrich Okker GmbH",
		"translated country":            "Okker Deutschland GmbH = Okker Germany GmbH; Okker Austria GmbH",
		"introduction":                  "Please make cheques payable to Quillon Ltd = Quillon Ltd",
		"remark":                        "Quillon Pumps Attn: Jo Wren = Quillon Pumps Inc",
		"address after":                 "Quillon Pumps Ltd, 14 Canal Road, Leeds LS1 4AB = Quillon Pumps Ltd",
		"description after":             "Tervo S.A., a French company = Tervo SA",
		"escaped ampersand":             "Pike &amp; Wren Ltd = Pike & Wren Ltd",
		"spaced query":                  "DE89 3704 0044 0532 0130 00 = DE89370400440532013000; DE89370400440532013001",
		"spaced record":                 "mt84malt011000012345mtlcast001s = MT84 MALT 0110 0001 2345 MTLC AST0 01S",
		"many spaces":                   "the big red bus people = TheBigRedBusPeople",
		"numbered street":               "Okker|2725 E 130th St. = Okker|2725 East 130th",
		"merged letters":                "Braclforcl Netvvorks = Bradford Networks Ltd",
		"long run with a slip":          "QuilonMarineHydraulicPumpHireLtd = Quillon Marine Hydraulic Pump Hire Ltd",
		"long run with and":             "QuillonMarineandPumpHire = Quillon Marine & Pump Hire Ltd",
		"slip run into its form":        "QuillanInc = Quillon Inc",
		"long compound with a slip":     "Kunststofverarbeitung = Kunststoffverarbeitung GmbH; Varga Verarbeitung GmbH",
		"slip that looks merged":        "Tercllo = Terello Ltd",
		"order of":                      "Payable to the order of Quillon Corporation = Quillon Corporation",
		"post box":                      "Quillon Pumps P.O. Box 12 = Quillon Pumps Inc",
		"order number":                  "Quillon Pumps PO 4471 = Quillon Pumps Inc",
		"attention with a colon":        "Quillon Pumps Attention: Wren = Quillon Pumps Inc",
		"attention of a person":         "Quillon Pumps Attention Maria Wren = Quillon Pumps Inc",
		"introduction with other words": "Kindly send payment to Quillon Pumps Ltd = Quillon Pumps Ltd",
		"cyrillic":                      "Ромашка Сервис = ООО «Ромашко Сервис»",
		"street decides":                "Okker|Hauptstr. 5 = Okker GmbH|Hauptstraße 5; Okker GmbH|Hauptstraße 71",
		"record lacks street":           "Okker GmbH|Hauptstr. 5 = Okker GmbH|",
		"query lacks street":            "Okker GmbH| = Okker GmbH|Hauptstraße 5",
	})
}

func TestAnotherCompanyIsNotFound(t *testing.T) {
	wantResults(t, None, map[string]string{
		"other number":                 "Larch Global Growth Fund II = Larch Global Growth Fund III",
		"run-in number":                "Larch GrowthII = Larch Growth III",
		"missing number":               "Larch Global Growth Fund = Larch Global Growth Fund II",
		"number after form":            "Larch Capital Corp IV = Larch Capital Corp",
		"other code":                   "Gasket XK2041 = Gasket XK2047",
		"other letter":                 "Larch Growth Fund B = Larch Growth Fund C",
		"other legal form":             "Okker Kabel AG = Okker Kabel GmbH",
		"parent":                       "Okker Kabel Holding GmbH = Okker Kabel GmbH",
		"subsidiary":                   "Quillon Ltd = Quillon Energy Ltd",
		"bracketed country":            "Quillon (Ireland) Ltd = Quillon Ltd",
		"other trade":                  "Okker Bau = Okker Transport",
		"same trade":                   "Okker Logistics = Varga Logistics",
		"only common words":            "International Services Ltd = Okker International Services Ltd",
		"other first name":             "Ilona Varga Kft = Peter Varga Kft",
		"short name":                   "KTS AG = KMS AG",
		"a letter of four":             "Orbi AG = Orli AG",
		"longer word":                  "Star = Starling",
		"only a legal form":            "GmbH = Okker GmbH",
		"same address":                 "Larch Fund II|5 Quay Street = Larch Fund III|5 Quay Street",
		"no name":                      "|5 Quay Street = Larch Fund|5 Quay Street",
		"other leading form":           "SARL Tervo = Tervo SA",
		"general partner":              "Okker Kabel GmbH = Okker Kabel GmbH & Co. KG",
		"overseas sister":              "Quillon Pty Ltd = Quillon Ltd",
		"form like another":            "Tervo SA. = Tervo SARL",
		"trade before":                 "Transports Tervo Varga SARL = Tervo Varga SARL",
		"name before":                  "Okker Payroll Services Ltd = Payroll Services Ltd",
		"only the surname":             "Okker GmbH = Hans Okker GmbH",
		"ordinal":                      "Zweite Okker Kabel GmbH = Okker Kabel GmbH",
		"similar country":              "Quillon Ireland Ltd = Quillon Iceland Ltd",
		"similar trade":                "Quillon Printing = Quillon Painting",
		"similar first name":           "Maria Varga = Mario Varga",
		"added syllable":               "Quillon Biotherapy Inc = Quillon Therapy Inc",
		"other initials":               "KLMG Logistics Ltd = KLNG Logistics Ltd",
		"the factor":                   "Quillon Ltd c/o Fenwick Factoring Ltd = Fenwick Factoring Ltd",
		"not cut":                      "International Okker Co = Compass Varga Intl",
		"other trade at one address":   "Okker Bau|Hauptstr. 5 = Okker Pumpen|Hauptstr. 5",
		"other identifier":             "DE 811 111 112 = DE811111111",
		"other hyphen":                 "Larch Fund 1-23 = Larch Fund 12-3",
		"short name run into its form": "AKTInc = ART Inc",
		"name with Po":                 "Wong Tai Po Trading = Wong Tai Ltd",
		"name with Attention":          "Tervo Attention Media = Tervo Ltd",
		"labels inside a name":         "Okker Box Office Tervo Ltd = Tervo Ltd",
		"phrase inside a name":         "Varga Made to Order Kitchens Ltd = Kitchens Ltd",
		"a company's plan":             "Quillon Inc Employee Retirement Savings Plan = Quillon Inc",
		"a company's foundation":       "Okker GmbH = Okker GmbH Stiftung",
		"second legal form":            "Quillon Corp Finance International Ltd = Quillon Corp",
		"partnership with shares":      "Okker AG & Co. KGaA = Okker AG",
		"no word":                      "?! = Okker GmbH",
	})
}

func TestDoubtGivesMany(t *testing.T) {
	wantResults(t, Many, map[string]string{
		"duplicates":       "Okker GmbH = Okker GmbH; OKKER G.m.b.H.",
		"accent spellings": "Möller Bau = Moller Bau; Moeller Bau",
		"no legal form":    "Okker Kabel = Okker Kabel GmbH; Okker Kabel AG",
		"branches":         "Okker Kabel = Okker Kabel Bremen; Okker Kabel Kassel",
		"cut before twins": "Larch Global Growth Fu = Larch Global Growth Fund; Larch Global Growth Fund II",
	})
}

func TestSpacesCaseAndPunctuationCostNothing(t *testing.T) {
	for _, spellings := range [][]string{
		{"DE811111111", "de 811 111 111", "DE-8111.11111"},
		{"NL91ABNA0417164300", "nl91 abna 0417 1643 00", "NL 91 ABNA 04 17 16 43 00"},
		{"CHE-123.456.789 MWST", "che123456789mwst"},
		{"OldMillLaneNurseries", "Old Mill Lane Nurseries", "old-mill lane, nurseries"},
	} {
		for _, record := range spellings {
			bothSizes(t, []string{record}, func(t *testing.T, x *Index) {
				for _, query := range spellings {
					hits := x.Query([]string{query}).Search(Search{})
					if len(hits) == 0 || hits[0] != (Hit{Score: 1}) {
						t.Errorf("%s for %s: got %v", query, record, hits)
					}
				}
			})
		}
	}
}

func TestExplain(t *testing.T) {
	x := openIndex(t, segmentBytes(t, []string{"Larch Fund III|Quay Street"}, noPartition))
	got := x.Query([]string{"Lärch Fund II, L.P.", ""}).Explain([]string{"Larch Fund III", "Quay Street"})
	name := got.Columns[0]
	if name.Query != "larch fund ii lp" || name.Record != "larch fund iii" || name.Difference != otherNumber {
		t.Errorf("name: %+v", name)
	}
	if got.Columns[1].Counted || got.Score != name.Score*imperfectFactor {
		t.Errorf("the street should not count: %+v", got)
	}
}

func TestDecideNeverTakesATie(t *testing.T) {
	result, count := Thresholds{MinScore: 0, Margin: 0}.Decide([]float64{0.7, 0.7, 0.6})
	if result != Many || count != 2 {
		t.Errorf("got %s of %d", result, count)
	}
}

func TestEachListedWordHasOneSense(t *testing.T) {
	seen := map[string]bool{}
	for _, line := range listLines(formList + fillerList + commonList + numberList) {
		for _, spelling := range line {
			if seen[spelling] {
				t.Errorf("%q is listed twice", spelling)
			}
			seen[spelling] = true
		}
	}
}
