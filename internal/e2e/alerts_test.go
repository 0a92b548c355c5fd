package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/internal/awstest"
	"sluice/shared/record"
	"sluice/shared/store"
)

func TestAConflictOnAUsersTableRaisesAnAlert(t *testing.T) {
	t.Parallel()
	d := deploy(t, awstest.FullDynamoDB)
	d.aws.CreateTable(t, store.TableInfo{Name: ownTable, Key: []store.Attribute{{Name: "id", Kind: record.String}}})
	d.putJob("feed", d.inboxJob(`"dataset_name": "items", "table": {"name": "`+ownTable+`"}, "import_methods": {"update_method": {}}`), nil)
	otherWriter := sync.OnceFunc(func() {
		item := map[string]types.AttributeValue{
			"id":   &types.AttributeValueMemberS{Value: "contested"},
			"name": &types.AttributeValueMemberS{Value: "theirs"},
		}
		_, err := dynamodb.NewFromConfig(d.aws.Config).PutItem(t.Context(), &dynamodb.PutItemInput{TableName: new(ownTable), Item: item})
		if err != nil {
			t.Error(err)
		}
	})
	d.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		isWrite := call.Operation == "UpdateItem" || call.Operation == "PutItem"
		if isWrite && call.AccessKey == "upload" && strings.Contains(string(call.Body), "contested") {
			otherWriter()
		}
		next.ServeHTTP(w, r)
	})
	d.uploaded(d.put("a.csv", "id,name\nfree,a\ncontested,b\n"))
	d.wantOneAlert("rows rejected: items", "without 1 of its 2 rows", "another writer had just changed 1", d.command("show items-1"))
}

func TestTheFunctionsTellNobodyASensitiveValue(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("erp", d.inboxJob(suppliers(`"columns": {"iban": {"sensitive": true, "on_change": "hold", "pattern": "DE.*"}}`)), nil)
	d.uploaded(d.put("delta-1.csv", "id,iban\n1,DEPlantedOld\n"))
	d.uploaded(d.put("delta-2.csv", "id,iban\n1,DEPlantedNew\n"))
	d.uploaded(d.put("delta-3.csv", "id,iban\n1,PlantedWrong\n"))

	told := fmt.Sprintf("%s\n%s\n%s", d.takeAlerts(), d.takeBodies("PutEvents"), d.logs.String())
	wantContains(t, told, "file held: suppliers", "file refused: suppliers", "Run Finished", `"msg":"run ended"`)
	if strings.Contains(told, "Planted") {
		t.Errorf("a value is in the alerts, events or logs:\n%s", told)
	}
}
