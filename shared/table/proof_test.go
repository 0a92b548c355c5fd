package table_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sluice/shared/table"
)

const (
	partsHeader = "code,name,city,qty\n"
	bolts       = "A1,Bolt,Oslo,2\nA2,Nut,Bonn,3\n"
	tools       = "B1,Cog,Lyon,4\nB2,Rod,Graz,1\n"
	charities   = "name,type,city,country,web\nAcme,NGO,Oslo,Norway,a.org\nBolt Aid,NGO,Bonn,Germany,b.org\n"
)

// dispositions has a letter for each row: R for a record, - for one left out, and x for any other.
func dispositions(t *testing.T, e example) string {
	t.Helper()
	var letters strings.Builder
	eachRow(t, mustRead(t, e), func(row *table.Row) {
		switch row.Disposition {
		case table.Record:
			letters.WriteString("R")
		case table.LeftOut:
			letters.WriteString("-")
		default:
			letters.WriteString("x")
		}
	})
	return letters.String()
}

func TestRowsAreLeftOutOnlyOnProof(t *testing.T) {
	longBolts := strings.Repeat(bolts, 20_000)
	for _, c := range []struct{ name, text, set, want string }{
		{name: "sections", text: partsHeader + "Bolts,,,\n" + bolts + "Tools,,,\n" + tools, set: "id_keys=code", want: "-RR-RR"},
		{name: "a phrase as a key", text: partsHeader + bolts + "Spare parts,,,\n" + tools, set: "id_keys=code", want: "RRRRR"},
		{name: "a phrase as the last key", text: partsHeader + bolts + "Spare parts,,,\n", set: "id_keys=code", want: "RRR"},
		{name: "a phrase without a key", text: partsHeader + bolts + "Spare parts,,,\n" + tools, set: "id_keys=name", want: "RR-RR"},
		{name: "a sentence among codes", text: partsHeader + bolts + "Prices are subject to change,,,\n", set: "id_keys=code", want: "RR-"},
		{name: "a name like a sentence", text: charities + "Aide et action du nord,NGO,Lille,France,c.org\n\nAction contre la faim,,,,\n",
			set: "id_keys=name", want: "RRRR"},
		{name: "the only name like a sentence", text: charities + "\nAction contre la faim,,,,\n", set: "id_keys=name", want: "RRR"},
		{name: "a statement among names", text: charities + "\nPrices are subject to change,,,,\n", set: "id_keys=name", want: "RR-"},
		{name: "a phrase within the footer", text: charities + "\nSource: ERP,,,,\nFigures in thousands of euros,,,,\n", set: "id_keys=name", want: "RR--"},
		{name: "capitals among codes after a blank", text: partsHeader + bolts + "\nMISC,Sundry,,\n", set: "id_keys=code", want: "RRR"},
		{name: "a label in capitals after a blank", text: partsHeader + bolts + "\nSOURCE,ERP,,\n", set: "id_keys=code", want: "RR-"},
		{name: "such a name without an id", text: "id,name,type,web\n1,Acme,NGO,a\n2,Bolt,NGO,b\n,Action contre la faim,,\n", set: "footer=auto", want: "RRR"},
		{name: "a firm called Total", text: charities + "Total,,,,\n", set: "id_keys=name", want: "RRR"},
		{name: "sections of names", text: "name,qty,price\nFruit,,\nApple,1,2\n\nRoots,,\nLeek,1,2\n", set: "id_keys=name", want: "-R-R"},
		{name: "a heading between dashes", text: partsHeader + bolts + "--- Tools ---,,,\n" + tools, set: "id_keys=code", want: "RR-RR"},
		{name: "subtotals in two columns", text: "code,qty\nA1,2\nA2,3\nSubtotal,5\nB1,4\nSubtotal,4\n", set: "id_keys=code", want: "RR-R-"},
		{name: "two long sections", text: partsHeader + "Bolts,,,\n" + longBolts + "Tools,,,\n" + longBolts, set: "id_keys=code",
			want: strings.Repeat("-"+strings.Repeat("R", 40_000), 2)},
		{name: "a stamp under names", text: charities + "\nConfidential,,,,\nPrepared by,Ann,,,\n", set: "id_keys=name", want: "RR--"},
		{name: "a full row with a stamp's word", text: "status,text\nPaid,Done\nBlocked,On hold\n\nDraft,Not sent\n", set: "id_keys=status", want: "RRR"},
		{name: "named totals among codes", text: "account,name,sum\n10,Cash,10\n11,Bank,20\nTotal Assets,,30\n20,Loans,5\n21,Tax,6\nTotal Debts,,11\n",
			set: "id_keys=account", want: "RR-RR-"},
		{name: "years under a label", text: "Firma;Acme;;\nKostenstelle;2024;2025;2026\nK1;1;2;3\nK2;4;5;6\n", set: "id_keys=Kostenstelle", want: "-RR"},
		{name: "the same without a key", text: "Firma;Acme;;\nKostenstelle;2024;2025;2026\nK1;1;2;3\nK2;4;5;6\n", set: "footer=auto", want: "-RR"},
		{name: "a dated title", text: "25.01.2025;Liste\n\nKostenstelle;Leiter\nK1;Meier\nK2;Lang\n", set: "footer=auto", want: "-RR"},
		{name: "a value like a name", text: "Department;Manager\nFinance;Ann\nSales;Bob\n\nLegal;Cy\nTax;Di\n", set: "footer=auto", want: "RRRR"},
		{name: "a first record of names in capitals", text: "Category;Account\nMATERIAL;STOCK\nLABOUR;WAGES\nFREIGHT;CARRIAGE\n", set: "id_keys=Category", want: "RRR"},
		{name: "a first record with the header's words", text: "Supplier;Supplier name;Supplier type\nCPD;One-time supplier;Supplier\n70001;Acme;Goods\n",
			set: "id_keys=Supplier", want: "RR"},
		{name: "a first record with a word among numbers", text: "name,name,qty\nAnn,Lee,many\nBob,Ray,2\nCy,Orr,3\n", set: "footer=auto", want: "RRR"},
		{name: "tax under a total", text: partsHeader + bolts + "Total,,,5\nVAT 20%,,,1\nTotal with VAT,,,6\n", set: "id_keys=code", want: "RR---"},
		{name: "a total among codes, with words", text: partsHeader + bolts + "SUMME,Alle,Alle,5\n", set: "id_keys=code", want: "RR-"},
		{name: "a template's remarks", text: partsHeader + "Required,Required,Optional,Optional\n" + bolts, set: "id_keys=code", want: "-RR"},
		{name: "two labels in a line", text: "Supplier;Acme;Currency;EUR\n\nRéférence;Libellé;Unité;Tarif\nA-1;Vis;pce;2\nA-2;Clou;kg;3\n", set: "footer=auto", want: "-RR"},
		{name: "a first value like a name", text: "Department;Manager\nSales;Smith\nLegal;Lee\n", set: "footer=auto", want: "RR"},
		{name: "a firm under a subtotal", text: "name,sum\nAcme,2\nBolt,3\nTotal,5\nNet Services,4\n", set: "id_keys=name", want: "RRRR"},
		{name: "a first term of payment", text: "Terms;Description\nCOD;CASH\nN30;Net 30\nN60;Net 60\n", set: "id_keys=Terms", want: "RRR"},
		{name: "a doubtful row of names", text: "Gruppe;Name\nEKGRP;LTEXT1\nE1;Meier\nE2;Lang\n", set: "footer=auto", want: "-RR"},
		{name: "a doubtful first record", text: "Gruppe;Name\nEKGRP;LTEXT1\nE1;Meier\nE2;Lang\n", set: "footer=none", want: "RRR"},
		{name: "a label among codes", text: partsHeader + bolts + "Spares:,,,\n" + tools, set: "id_keys=code", want: "RR-RR"},
		{name: "a word after a blank", text: partsHeader + bolts + "\nSPARES,,,\n" + tools, set: "id_keys=code", want: "RR-RR"},
		{name: "a word as a key", text: partsHeader + bolts + "MISC,,,\n" + tools, set: "id_keys=code", want: "RRRRR"},
		{name: "a title over the header", text: partsHeader + bolts + "\n2024,,,\n" + partsHeader + tools, set: "id_keys=name", want: "RR--RR"},
		{name: "a key over the header", text: partsHeader + bolts + "A3,,,\n" + partsHeader + tools, set: "id_keys=code", want: "RRR-RR"},
		{name: "the header in capitals", text: partsHeader + bolts + strings.ToUpper(partsHeader) + tools, set: "footer=auto", want: "RR-RR"},
		{name: "the rest of a value", text: partsHeader + bolts + "second line\n" + tools, set: "id_keys=code", want: "RRxRR"},
		{name: "a heading far from both ends", text: partsHeader + longBolts + "Spare parts,,,\n" + longBolts, set: "footer=auto",
			want: strings.Repeat("R", 40_000) + "-" + strings.Repeat("R", 40_000)},
		{name: "a system's names", text: partsHeader + "MATNR,MAKTX,ORT01,LABST\n" + bolts, set: "id_keys=code", want: "-RR"},
		{name: "types", text: partsHeader + "char(10),string,string,int\n" + bolts, set: "header_row=1", want: "-RR"},
		{name: "names and then types", text: partsHeader + "part_no,part_name,town,on_hand\nstring,string,string,number\n" + bolts, set: "id_keys=code", want: "--RR"},
		{name: "the header in another spelling", text: "Org acronym,Web site\norg_acronym,web_site\nAcme,none\nBolt,down\n", set: "footer=auto", want: "-RR"},
		{name: "one record like a system's names", text: "user,role\njane_doe,super_admin\nann,viewer\nbob,editor\n", set: "id_keys=user", want: "RRR"},
		{name: "two of a system's names", text: "Vendor,Name\nLIFNR,NAME1\n100,Acme\n101,Bolt\n", set: "id_keys=Vendor", want: "-RR"},
		{name: "a first record in capitals", text: "id,name,city\nCPD,SUNDRY,BERLIN\n100,Acme,Oslo\n101,Bolt,Bonn\n", set: "id_keys=id", want: "RRR"},
		{name: "tags over words", text: "Land,Org\n#country+name,#org\nChad,Acme\nMali,Bolt\n", set: "footer=auto", want: "-RR"},
		{name: "values like a system's names", text: "from,to\nold_a,new_a\nold_b,new_b\n", set: "footer=auto", want: "RR"},
		{name: "sparse without a key", text: charities + "Ministry of the Interior,,,,\n,,Bern,,\n", set: "footer=auto", want: "RRRR"},
		{name: "a record that lacks its key", text: charities + ",NGO,,,\n", set: "id_keys=name", want: "RRx"},
		{name: "a note without a key", text: charities + "\n,see overleaf,,,\n", set: "id_keys=name", want: "RR-"},
		{name: "double spaced", text: strings.ReplaceAll(charities+"Dyn,NGO,,,\n", "\n", "\n\n"), set: "footer=auto", want: "RRR"},
		{name: "a sentence over rows", text: charities + "Some,,,,\n,people like to write things,,,\n", set: "footer=auto", want: "RR--"},
		{name: "a key after the total", text: partsHeader + bolts + "Total,,,5\nTAX,Sales tax,,\n", set: "id_keys=code", want: "RR-R"},
		{name: "no footer", text: partsHeader + "Bolts,,,\n" + bolts + "Total,,,5\nSource: ERP,,,\n", set: "footer=none", want: "RRRRR"},
	} {
		got := dispositions(t, example{text: c.text, set: []string{c.set}})
		if got != c.want {
			t.Errorf("%s: got %.20s, want %.20s", c.name, got, c.want)
		}
	}
}

// The keys include words that totals and notes use. A row has only its key, or any of its other cells too.
func TestARowWithItsKeyIsARecordWhereverItStands(t *testing.T) {
	keyStyles := [][]string{
		{"7", "12", "19", "2024", "31", "300", "41", "5"},
		{"7", "12", "Spare parts", "2024", "31", "300", "41", "5"},
		{"V-1", "V-22", "Other", "V-4", "0005", "V-6", "X3", "V-8"},
		{"V-1", "V-22", "Bank of the West", "V-4", "0005", "V-6", "X3", "V-8"},
		{"V-1", "V-22", "X3", "V-4", "0005", "V-6", "MISC", "V-8"},
		{"Acme", "Total Energies", "Bank of the West", "Max", "Legend", "Net", "3M", "Created by Nature"},
	}
	others := [][]string{{"Oslo", "Le Havre", "see the other list"}, {"1", "2", "3", "5"}, {"2024-03-25", "2025-01-31"}, {"EUR", "USD"}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		keys := slices.Clone(keyStyles[random.IntN(len(keyStyles))])
		keyAt := random.IntN(len(others) + 1)
		header := slices.Insert([]string{"city", "qty", "since", "currency"}, keyAt, "id")
		var lines []string
		for i, key := range keys[:3+random.IntN(len(keys)-2)] {
			cells := make([]string, len(others))
			hasOnlyKey := random.IntN(2) == 0
			for column, values := range others {
				if i < 2 || !hasOnlyKey && random.IntN(2) == 0 {
					cells[column] = values[random.IntN(len(values))]
				}
			}
			lines = append(lines, strings.Join(slices.Insert(cells, keyAt, key), ","))
		}
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		text := fmt.Sprintf("%s\n%s\n", strings.Join(header, ","), strings.Join(lines, "\n"))
		got := dispositions(t, example{text: text, set: []string{"id_keys=id"}})
		if got != strings.Repeat("R", len(lines)) {
			t.Fatalf("got %s of\n%s", got, text)
		}
	}
}

func TestWhatIsNoTableWithAHeaderIsRefused(t *testing.T) {
	var examples []example
	for text, refused := range map[string]string{
		"VENDOR    NAME       AMOUNT\nV001      Acme Ltd   1200\nV002      Bolt AG    3400\n":         "`file_format: fixed`",
		"0000100001Acme AG   DE\n0000100002Bolt Ltd  GB\n":                                            "`file_format: fixed`",
		"<!DOCTYPE html>\n<title>Sign in</title>\n<p>Name, please</p>\n":                              "sign-in",
		"XK07B11020F,open,Main street\nXK07B11021C,shut,High street\n":                                "looks like a record.*header_row",
		"DE123456789,Acme\nFR12345678901,Bolt\n":                                                      "looks like a record",
		"K100,ACME\nK101,Beta\nK102,Cog\n":                                                            "looks like a record.*header_row",
		"K999,3M\nK1000,Beta\n":                                                                       "looks like a record",
		"K100,Acme,open\nK101,Beta,5\nK102,Cog,6\n":                                                   "looks like a record",
		"Acme Supplier,K100\nBeta,L101\nCog,M102\n":                                                   "looks like a record",
		"Best Price,DE89370400440532013000\nBeta,NO9386011117947\n":                                   "looks like a record",
		"Best Price,ann@example.org\nBeta,bob@example.com\n":                                          "looks like a record",
		"K100,Supplier\nK101,Customer\n":                                                              "looks like a record",
		"ab100,ab101\nab102,ab103\n":                                                                  "looks like a record",
		"ann1@example.org,ann2@example.org\nbob@example.com,bo@example.com\n":                         "looks like a record",
		"2001,2002\n3001,3002\n":                                                                      "looks like a record",
		"DE,Germany\nFR,France\nCZ,Czechia\n":                                                         "looks like a record",
		"DEUTDEFF\nCOBADEFF\n":                                                                        "looks like a record",
		"DEUTDEFF\nCOBADEFFXXX\nBNPAFRPPXXX\n":                                                        "looks like a record",
		"DEUTDEFF\nGENODEF1M04\nBYLADEM1001\n":                                                        "looks like a record",
		"DEUTDEFF,Deutsche Bank\nCOBADEFFXXX,Commerzbank\nINGBNL2A,ING\n":                             "looks like a record",
		"<Error><Code>AccessDenied</Code></Error>\n":                                                  "sign-in",
		"<p class=\"error\">\nSession expired\n":                                                      "sign-in",
		"<br />\nWarning\n":                                                                           "sign-in",
		"\"id,name\";;\n\"1,Acme\";;\n\"2,Bolt\";;\n":                                                 "one column.*`header_row`",
		"Company,Acme Ltd\nname,city\nBolt,Bonn\nCog,Lyon\n":                                          "label and its value.*`header_row`",
		"Report,Rates\nDate,2024-01-01\ncurrency,rate\nUSD,1.1\n":                                     "label and its value",
		"Supplier,Acme\n\nProduct,Colour\nBolt,red\nNut,blue\n":                                       "label and its value",
		"Firm,Acme,\nspecies,island,sex\nAdelie,Dream,male\n":                                         "label and its value",
		"4000;Sales;Product Sales\n4100;Rent;Overheads\n":                                             "looks like a record",
		"2000;Supplier\n2100;Payroll\n2200;Loans\n":                                                   "looks like a record",
		"Acme;Supplier;ann@a.example;Material\nBolt;Customer;bob@b.example;Service\n":                 "looks like a record",
		"No;Name;City;Country\nVNDNO;VNNAM;VNCTY;VNCTR\n101;Acme;Leeds;GB\n102;Bolt;Bonn;DE\n":        "line 2: .*second row of names",
		"NO;NAME;CITY;ZIP\nVNDNO;VNNAM;VNCTY;VNZIP\nV0001;ACME;WACO;75201\nV0002;BOLT;AUSTIN;73301\n": "line 2: .*second row of names",
		"NO;Norway\nSE;Sweden\nDK;Denmark\n":                                                          "looks like a record",
		"COD\nNET30\nNET60\n":                                                                         "looks like a record",
		"MISC;Sundry;GB\n100002;Bolt;DE\n100003;Cora;FR\n":                                            "looks like a record",
		"Société;Acme\nCompte;Libellé\n401000;Fournisseurs\n411000;Clients\n":                         "label and its value",
		"Firm;Acme\nDay;25.01.2025\n\nTeam;Lead\nLegal;Ann\nTax;Bob\n":                                "label and its value",
		"Gruppe;Name\nEKGRP;LTEXT1\nE1;Meier\nE2;Lang\n":                                              "line 2: .*second row of names.*`footer`",
		"Name;City;Phone\nAcme Ltd;Leeds;0113\nBolt AG;Bonn;0228\n;;\nDora AG;Ulm;\n":                 "may be a record or a note",
		"DE,ACME\nFR,Beta\n":                                                                          "looks like a record",
		"CUR,TXT\nEUR,Euro\nUSD,Dollar\n":                                                             "looks like a record",
		"N30;Net 30 days\nN60;Net 60 days\nCOD;Cash on delivery\n":                                    "looks like a record",
		"ACM01,Acme Supplier,Main Street\nBOL01,Bolt,High Street\n":                                   "looks like a record",
		"Acme,Oslo,active\nBolt,Bonn,closed\nCog,Lyon,active\n":                                       "looks like a record",
		"ad,Andorra\nae,Emirates\naf,Afghanistan\n":                                                   "looks like a record",
		"acme.example\nbolt.example\n":                                                                "looks like a record",
		"DE89 3704 0044 0532 0130 00\nNO93 8601 1117 947\n":                                           "looks like a record",
		"100,Acme\nA200,Bolt\nA300,Cog\n":                                                             "looks like a record",
		"Acme,2000\nBolt,350\n":                                                                       "looks like a record",
		"1,Acme,Oslo\n":                                                                               "looks like a record",
		"+49 30 1234\n+33 1 2345\n":                                                                   "looks like a record",
		"A1\nBC22\nD-3\n":                                                                             "looks like a record",
		"ab12cd\nzz9xy\n":                                                                             "looks like a record",
		"Vendors\nID    NAME      CITY\n1     Acme      Oslo\n":                                       "`file_format: fixed`",
		"AAPL\nIBM\nGE\n":                                                                             "looks like a record",
		"de_DE\nfr_FR\nen_GB\n":                                                                       "looks like a record",
		"Vendor list\nV001  Acme Ltd     12\nV002  Bolt       3400\n":                                 "`file_format: fixed`",
	} {
		examples = append(examples, example{name: text, text: text, refused: refused})
	}
	check(t, append(examples,
		example{name: "names in angle brackets", text: "<TICKER>,<LOW>\nAcme,5\n", want: `"<TICKER>":"Acme","<LOW>":5`},
		example{name: "delimited text in a workbook", refused: "one column", sheet: func(b *book) { b.at("A1", cells{"id;name"}, cells{"1;Acme"}) }},
		example{name: "a system's names under the header", text: "Kreditor;Name;Ort\nLIFNR;NAME1;ORT01\nK1;Acme;Bonn\n",
			want: "left out 2\n" + `"Kreditor":"K1","Name":"Acme","Ort":"Bonn"`},
		example{name: "names under their groups", text: "Supplier;Supplier;Payment\nNumber;Name;Terms\nK1;Acme;N30\n",
			want: "left out 1\n" + `"Number":"K1","Name":"Acme","Terms":"N30"`},
		example{name: "numbered names", text: "c1,c2\nv1,v2\n", want: `"c1":"v1","c2":"v2"`},
		example{name: "names in capitals", text: "CUR,TXT\nEUR,Euro\nUSD,Dollar\n", set: []string{"id_keys=CUR"}, want: `"CUR":"EUR","TXT":"Euro"` + "\n" + `"CUR":"USD","TXT":"Dollar"`},
	))
}

func TestNamesWithDigitsAreAHeader(t *testing.T) {
	for _, text := range []string{
		"Q1,Q2\n1,2\n3,4\n", "region,2023\nNorth,10\nSouth,7.5\n", "address1,address2\nMain St,Unit 1\nHigh St,B2\n",
		"EAN13,TXT\nABC123,Bolt\nABD134,Nut\n", "id,LAD21CD\n1,E06000001\n2,E06000002\n",
		"Artikel,2023,2024\nBolt,1,2\nNut,3,4\n", "region,2023-24\nNorth,10\nSouth,5\n",
		"col1,col2\nval1,val2\nval3,val4\n", "c100,c101\nv100,v101\nw100,w101\n", "id,field1\n1,field2\n2,field3\n",
		"ZTERM;TEXT1\nZ001;Sofort\nZ014;14 Tage\n", "Kostenstelle;2025\nK100;1200\nK200;500\n", "DEVISE;LIBELLE\nEUR;Euro\nUSD;Dollar\n",
		"sku,name,WH001,WH002\nS1,Bolt,AA101,AB202\nS2,Nut,AC303,AD404\n",
	} {
		got := dispositions(t, example{text: text})
		if got != "RR" {
			t.Errorf("got %s of %q", got, text)
		}
	}
}

func TestListsOfOneColumnKeepTheirHeader(t *testing.T) {
	for _, text := range []string{
		"BIC\nDEUTDEFF\nCOBADEFF\n", "Bank\nDEUTDEFF\nCOBADEFF\n", "bank\nDEUTDEFF\nCOBADEFF\n", "SWIFT_CODE\nDEUTDEFF\nCOBADEFFXXX\n",
		"WAERS\nEUR\nUSD\n", "LIFNR\nV0001\nV0002\n", "VENDOR\nACME\nSIEMENS\n", "fruit\napple\npear\n", "Town\nOslo\nBonn\n",
		"name\nAcme  Ltd\nBolt  AG\n", "Supplier name\nAcme  Ltd\nBolt  AG\n", "Raison sociale\nAcme  SA\nBolt et Fils  SARL\n",
	} {
		got := dispositions(t, example{text: text})
		if got != "RR" {
			t.Errorf("got %s of %q", got, text)
		}
	}
}

func TestMergedCellsAndExcelTables(t *testing.T) {
	rows := []cells{{"sku", "name", "qty"}, {"A1", "Bolt", 2}, {"B2", "Nut", 3}}
	banner := func(b *book) { b.at("A1", cells{nil, "Printed 25.03.2024"}).at("A2", rows...).merge("B1:C1") }
	const added = `"sku":"C3","name":"Cog"` + "\n"
	check(t, []example{
		{name: "banner", sheet: banner, want: "left out 1" + stockRecords},
		{name: "a title beside the logo", want: "left out 1" + stockRecords, sheet: func(b *book) {
			b.at("A1", cells{nil, "Stock report"}).at("A2", rows...).merge("B1:C1")
		}},
		{name: "two short banners", want: "left out 1\n" + `"sku":"A1","name":"Bolt","qty":2,"bin":"X","kg":1`, sheet: func(b *book) {
			b.at("A1", cells{nil, "Acme Ltd", nil, "March Stock"}, cells{"sku", "name", "qty", "bin", "kg"}, cells{"A1", "Bolt", 2, "X", 1}).merge("B1:C1", "D1:E1")
		}},
		{name: "names that are each merged across", says: "no name", want: `"Name":"Ann","column_2":"Meier","Adresse":"Ring","column_4":"Bonn"`, sheet: func(b *book) {
			b.at("A1", cells{"Name", nil, "Adresse"}, cells{"Ann", "Meier", "Ring", "Bonn"}).merge("A1:B1", "C1:D1")
		}},
		{name: "banners over names", want: "left out 1\n" + `"Item":"Bolt","Colour":"red","Form":"round","Store":"North"`, sheet: func(b *book) {
			b.at("A1", cells{"Acme Ltd", nil, "March"}, cells{"Item", "Colour", "Form", "Store"}, cells{"Bolt", "red", "round", "North"}).merge("A1:B1", "C1:D1")
		}},
		{name: "banners or names over words", refused: "may be a banner.*`header_row`", sheet: func(b *book) {
			b.at("A1", cells{"Acme Ltd", nil, "March"}, cells{"Artikel", "Farbe", "Form", "Lager"}, cells{"Bolt", "rot", "rund", "Nord"}).merge("A1:B1", "C1:D1")
		}},
		{name: "a banner over a blank name", want: "left out 1\n" + `"sku":"A1","name":"Bolt","qty":2,"column_4":7`, says: "no name", sheet: func(b *book) {
			b.at("A1", cells{nil, "Printed 25.03.2024"}, cells{"sku", "name", "qty"}, cells{"A1", "Bolt", 2, 7}).merge("B1:D1")
		}},
		{name: "two labels that the dataset has", set: []string{"columns.Home town.type=string"},
			want: `"n":1,"Home town":"Oslo","Home zone":"N","Work site":"Bonn","Work desk":7`, sheet: func(b *book) {
				b.at("A1", cells{nil, "Home", nil, "Work"}, cells{"n", "town", "zone", "site", "desk"}, cells{1, "Oslo", "N", "Bonn", 7}).merge("B1:C1", "D1:E1")
			}},
		{name: "banner over header_row", sheet: banner, set: []string{"header_row=2"}, want: "left out 1" + stockRecords},
		{name: "groups that the names need", set: []string{"header_row=2"}, want: `"Q1 low":1,"Q1 high":2,"Q2 low":3,"Q2 high":4`, sheet: func(b *book) {
			b.at("A1", cells{"Q1", nil, "Q2"}, cells{"low", "high", "low", "high"}, cells{1, 2, 3, 4}).merge("A1:B1", "C1:D1")
		}},
		{name: "merged heading", want: `"name":"Bolt","qty":1` + "\nleft out 3\n" + `"name":"Saw","qty":2`, sheet: func(b *book) {
			b.at("A1", cells{"name", "qty"}, cells{"Bolt", 1}, cells{"Tools"}, cells{"Saw", 2}).merge("A3:B3")
		}},
		{name: "merged down to what looks like a sum", want: `"area":"N","qty":1` + "\n" + `"area":"S","qty":2` + "\n" + `"area":"S","qty":3`,
			sheet: func(b *book) {
				b.at("A1", cells{"area", "qty"}, cells{"N", 1}, cells{"S", 2}, cells{nil, 3}).merge("A3:A4")
			}},
		{name: "a row and a note under an Excel table", want: stockRecords + added + "left out 6", sheet: func(b *book) {
			b.at("A1", rows...).at("A4", cells{"C3", "Cog"}, nil, cells{"Confidential"}).table("Stock", "A1:C3")
		}},
		{name: "a sentence under it", set: []string{"id_keys=name"}, want: stockRecords + "left out 4\nleft out 5", sheet: func(b *book) {
			b.at("A1", rows...).at("B4", cells{"Figures"}, cells{nil, "are not yet checked"}).table("Stock", "A1:C3")
		}},
		{name: "a row under its totals", want: stockRecords + "left out 4\n" + added, sheet: func(b *book) {
			b.at("A1", rows...).at("A4", cells{"Average", nil, 2.5}, cells{"C3", "Cog"}).table("Stock", "A1:C4")
			b.rewrite("xl/tables/table1.xml", `<table `, `<table totalsRowCount="1" `)
		}},
		{name: "another table under it", set: []string{"header_row=1"}, sheet: twoTables(rows), want: stockRecords + "left out 5\nleft out 6\nleft out 7"},
	})
}

// If a count could mean two things, a file that lost as many records as they differ by would pass.
func TestATrailerCountHasOneMeaning(t *testing.T) {
	const orders = "type,sku\nH,\nL,A1\nL,B2\n"
	const lines = `"type":"L","sku":"A1"` + "\n" + `"type":"L","sku":"B2"` + "\nleft out 5"
	check(t, []example{
		{name: "two records lost", text: stock + "TRL|4\n", set: []string{`trailer=TRL\|(\d+)`}, refused: `counts 4 rows, but the file has 2.*P<lines>`},
		{name: "lines", text: stock + "TRL|4\n", set: []string{`trailer=TRL\|(?P<lines>\d+)`}, want: stockRecords + "left out 4"},
		{name: "not lines", text: stock + "TRL|2\n", set: []string{`trailer=TRL\|(?P<lines>\d+)`}, refused: "2 lines, but the file has 4.*P<count>"},
		{name: "filtered rows count", text: orders + "T,3\n", set: []string{"where.type=L", `trailer=T,(\d+)`}, want: lines},
		{name: "taken", text: orders + "T,2\n", set: []string{"where.type=L", `trailer=T,(?P<taken>\d+)`}, want: lines},
		{name: "not taken", text: orders + "T,2\n", set: []string{"where.type=L", `trailer=T,(\d+)`}, refused: "P<taken>"},
		{name: "a taken row lost", text: orders + "T,3\n", set: []string{"where.type=L", `trailer=T,(?P<taken>\d+)`}, refused: "the file has 2"},
	})
}
