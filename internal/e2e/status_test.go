package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/internal/awstest"
)

func TestAnApplicationLearnsHowFreshADatasetIs(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	before := time.Now().Add(-time.Minute)
	d.putJob("gl", d.inboxJob(`"dataset_name": "gl", "import_methods": {"replace_method": {}}`), nil)
	d.uploaded(d.put("gl.csv", "code\nA\n"))

	// This is the call that docs/applications.md shows.
	found := must(dynamodb.NewFromConfig(d.config(reader)).GetItem(t.Context(), &dynamodb.GetItemInput{
		TableName: new(d.name + ".control"),
		Key:       item{"pk": &types.AttributeValueMemberS{Value: "freshness"}, "sk": &types.AttributeValueMemberS{Value: "gl"}},
	}))
	body := attributeTexts(found.Item)["body"]
	got := decode[struct {
		Data struct {
			Run      string    `json:"run"`
			Imported time.Time `json:"imported"`
			FileTime time.Time `json:"file_time"`
			Complete bool      `json:"complete"`
		} `json:"data"`
	}]([]byte(body)).Data
	if got.Run != "gl-1" || !got.Complete || got.FileTime.Before(before) || got.Imported.Before(got.FileTime) || strings.Contains(body, "gl.csv") {
		t.Errorf("got %s", body)
	}
}

func TestStatusShowsADeletedTable(t *testing.T) {
	t.Parallel()
	d := deploy(t, awstest.FullDynamoDB)
	d.putJob("gl", d.inboxJob(`"dataset_name": "gl", "import_methods": {"replace_method": {}}`), nil)
	d.uploaded(d.put("gl.csv", "code\nA\n"))
	dir := t.TempDir()
	wantStatus := func(missing bool, rows string) {
		t.Helper()
		listed := string(must(d.process(dir, "datasets").Output()))
		must(d.process(dir, "report", "-o", "status.html").Output())
		page := string(must(os.ReadFile(filepath.Join(dir, "status.html"))))
		if strings.Contains(listed, `"table_missing":true`) != missing || !strings.Contains(listed, rows) {
			t.Errorf("datasets printed %s", listed)
		}
		if strings.Contains(page, "table missing") != missing || strings.Contains(page, "Nothing needs attention") == missing {
			t.Errorf("the page is wrong about whether the table is missing (%t)", missing)
		}
	}
	wantStatus(false, `"rows":1,`)
	admin := dynamodb.NewFromConfig(d.config("admin"))
	must(admin.UpdateTable(t.Context(), &dynamodb.UpdateTableInput{TableName: d.table("gl"), DeletionProtectionEnabled: new(false)}))
	must(admin.DeleteTable(t.Context(), &dynamodb.DeleteTableInput{TableName: d.table("gl")}))
	wantStatus(true, `"rows":0,`)
	d.uploaded(d.put("gl.csv", "code\nA\nB\n"))
	wantStatus(false, `"rows":2,`)
}
