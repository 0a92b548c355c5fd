package scenario

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"sluice/internal/tablefiles"
	"sluice/shared/dataset"
	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/report"
)

// planted matches a line with one of the values below. They all hold Planted or 773177319.
var planted = regexp.MustCompile(`(?m)^.*(uPlan|Planted|773177319).*$`)

func plantedTable() tablefiles.Table {
	table := tablefiles.Table{Columns: []tablefiles.Column{{Name: "id"}, {Name: "name"}, {Name: "iban"}, {Name: "n", IsNumber: true}}}
	for i := range 12 {
		table.Rows = append(table.Rows, []string{fmt.Sprint("Planted", i), fmt.Sprint("Planteda Plantedb", i), fmt.Sprint("Plantedc", i), fmt.Sprint("773177319", i)})
	}
	return table
}

// plantedFiles returns the table in each text format, by extension.
func plantedFiles() map[string]string {
	table := plantedTable()
	files := map[string]string{"csv": "id,name,iban,n\n", "html": table.HTML(), "xls": table.ExcelXML()}
	for _, row := range table.Rows {
		files["csv"] += strings.Join(row, ",") + "\n"
		files["jsonl"] += fmt.Sprintf(`{"id":%q,"name":%q,"iban":%q,"n":%s}`+"\n", row[0], row[1], row[2], row[3])
		files["xml"] += fmt.Sprintf("<p><id>%s</id><name>%s</name><iban>%s</iban><n>%s</n></p>\n", row[0], row[1], row[2], row[3])
	}
	files["xml"] = "<r>" + files["xml"] + "</r>"
	return files
}

// jsonPublisher writes the events and alerts that it is given.
type jsonPublisher struct{ encoder *json.Encoder }

func (p jsonPublisher) RunEnded(_ context.Context, run ledger.Summary) error {
	return p.encoder.Encode(run)
}

func (p jsonPublisher) Alert(_ context.Context, alert notify.Alert) error {
	return p.encoder.Encode(alert)
}

// wantNoValueShown gives a good file and then this one to a plain dataset, whose status page it searches,
// and to one with a sensitive column, whose events, alerts and log it searches. It reports whether the file was refused or held.
func wantNoValueShown(t *testing.T, keys, extension, content string) bool {
	t.Helper()
	w := newWorld(t)
	var told, page strings.Builder
	sensitive := `columns: {id: {sensitive: true}, name: {sensitive: true}, iban: {sensitive: true}, n: {sensitive: true}}`
	var status ledger.Status
	for name, columns := range map[string]string{"plain": "", "sensitive": sensitive} {
		w.Publisher = nil
		w.Log = slog.New(slog.DiscardHandler)
		if columns != "" {
			w.Publisher = jsonPublisher{encoder: json.NewEncoder(&told)}
			w.Log = slog.New(slog.NewJSONHandler(&told, nil))
		}
		w.job(name, bucket, fmt.Sprintf(`dataset_name: %s, import_methods: {replace_method: {path: %[1]s, id_keys: [%s], %s}}`, name, keys, columns))
		w.drop(name+"/good.csv", plantedFiles()["csv"])
		w.passOf(name, "good.csv succeeded")
		w.drop(name+"/bad."+extension, content)
		results, err := w.Pass(t.Context(), name)
		w.must(err)
		status = results[0].Status
	}
	sources := report.Sources{Datasets: dataset.Reader{Store: w.Store, Ledger: w.Ledger}, Jobs: w}
	w.must(report.Write(t.Context(), &page, sources, time.Now()))
	for _, line := range planted.FindAllString(page.String()+told.String(), 1) {
		t.Errorf("with the key [%s], this file:\n%s\nshows a value in:\n%s", keys, content, line)
	}
	return status != ledger.Succeeded
}

func TestNoValueOfAMalformedFileIsShown(t *testing.T) {
	good := plantedFiles()["csv"]
	for _, file := range []struct{ extension, content string }{
		{extension: "csv", content: "Planteda,Plantedb,Plantedb,\nPlantedd,1,01/02/2020,x\nPlantedg,x,02/03/2020,x\nPlantedi,2,02/03/2020,x\n"},
		{extension: "csv", content: "Planteda,PlantedbÃ¼\nPlantedd,PlantedÃ¼\n"},
		{extension: "csv", content: good + `"Planted""` + "\n" + `column ""Planted""",a,b,"Planted's` + "\n" + `""Planted"` + "\n"},
		{extension: "csv", content: strings.Replace(good, "name,iban", "iban,name", 1) + "Planted1,Planted"},
		{extension: "xml", content: "<r><p><name>Ann <Planted@example.com></name></p></r>"},
		{extension: "xml", content: "<r><p><name>Ann <Planted></name></p></r>"},
		{extension: "json", content: `[{"id": "1", "x": {"a": 773177319` + strings.Repeat("1", 40) + `}}]`},
		{extension: "json", content: `[{"id": "C:\uPlant"}]`},
		{extension: "json", content: `{"Planted1": [{"name": "Planteda"}], "Planted2": [{"name": "Plantedb"}]}`},
	} {
		for _, keys := range []string{"id", ""} {
			if !wantNoValueShown(t, keys, file.extension, file.content) {
				t.Errorf("this file was imported:\n%s", file.content)
			}
		}
	}
}

func TestNoValueOfADamagedFileIsShown(t *testing.T) {
	insertions := []string{`"`, `'`, "\n", "\"\n", `\`, `\u`, "<", "</", "&", ",", "`", "#", "\xff", `column "`}
	random := rand.New(rand.NewPCG(1, 2))
	files := plantedFiles()
	values := regexp.MustCompile(`Planted|773177319`)
	for _, extension := range []string{"csv", "jsonl", "xml", "html", "xls"} {
		content := files[extension]
		starts := values.FindAllStringIndex(content, -1)
		stopped := 0
		for _, insertion := range insertions {
			at := starts[random.IntN(len(starts))][0]
			if wantNoValueShown(t, "id", extension, content[:at]+insertion+content[at:]) {
				stopped++
			}
		}
		if stopped == 0 {
			t.Errorf("no damaged %s file was stopped", extension)
		}
	}
}
