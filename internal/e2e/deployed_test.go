package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"sluice/internal/awstest"
	"sluice/shared/job"
	"sluice/shared/stack"
)

// operator is the command line's access key. A function's is its name.
const operator = "operator"

// deployed is a stack as template.yaml makes it.
type deployed struct {
	t        *testing.T
	name     string
	aws      *awstest.Server
	template *template
	// backend is the stack as the command line has it.
	backend *stack.Backend
	// The parameters name the bucket source, the table ownTable and the role feedRole.
	work, inbox, source string
	// stackNameOnly leaves the functions only SLUICE_STACK.
	stackNameOnly bool

	temp string
	logs logs
	// idle holds the addresses of warm sandboxes.
	idle sync.Map

	putting sync.Mutex
	lastPut time.Time

	mu      sync.Mutex
	bodies  map[string][][]byte
	secrets []string
}

const (
	feedRole = "arn:aws:iam::" + awstest.Account + ":role/feed"
	// ownTable is a user's table. A test that makes it needs a DynamoDB of its own, as FullDynamoDB gives.
	ownTable = "Vendors"
)

func deploy(t *testing.T, options ...awstest.Option) *deployed {
	if testing.Short() {
		t.Skip("not with -short: it starts a whole stack")
	}
	d := &deployed{t: t, name: awstest.Unique("e2e"), aws: awstest.Start(t, options...), temp: t.TempDir(), bodies: map[string][][]byte{}}
	d.source = d.name + "-source"
	d.template = parseTemplate(t, projectFile("template.yaml"), d.name, map[string]string{
		"SourceBuckets": "another," + d.source, "TableArns": arn("dynamodb", "table/"+ownTable), "RoleArns": feedRole,
	})
	d.work = d.template.ref("WorkBucket").(string)
	d.inbox = d.template.ref("InboxBucket").(string)
	for _, bucket := range []string{d.work, d.inbox, d.source} {
		d.aws.CreateBucket(t, bucket)
	}
	d.aws.CreateLedger(t, d.name)
	for id, resource := range d.template.Resources {
		if resource.Type == "AWS::SSM::Parameter" {
			d.putParameter(d.template.ref(id).(string), d.template.ref(id+".Value").(string))
		}
	}
	if awstest.Outside() {
		must(sns.NewFromConfig(d.aws.Config).CreateTopic(t.Context(), &sns.CreateTopicInput{Name: new(d.name + "-alerttopic")}))
	} else {
		d.aws.Accept("Publish")
		d.aws.Accept("PutEvents")
	}
	d.aws.Intercept(d.serveLambda)
	d.aws.Intercept(d.recordCall)
	d.openBackend()
	t.Cleanup(func() {
		d.checkPermissions()
		d.checkForSecrets("the logs and answers", []byte(d.logs.String()))
		if t.Failed() {
			t.Log(d.logs.String())
		}
	})
	return d
}

func (d *deployed) openBackend() {
	profiles := must(os.OpenFile(os.Getenv("AWS_CONFIG_FILE"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer profiles.Close()
	must(fmt.Fprintf(profiles, "[profile %s]\nregion = %s\nendpoint_url = %s\naws_access_key_id = %s\naws_secret_access_key = test\n",
		d.name, awstest.Region, d.aws.URL, operator))
	d.backend = must(stack.Open(d.t.Context(), d.name, stack.Options{Profile: d.name, Log: slog.New(slog.NewTextHandler(&d.logs, nil))}))
}

func (d *deployed) config(caller string) aws.Config {
	config := awstest.ConfigFor(d.aws.URL)
	config.Credentials = credentials.NewStaticCredentialsProvider(caller, "test", "")
	return config
}

func (d *deployed) environment(function string) map[string]string {
	if d.stackNameOnly {
		return map[string]string{"SLUICE_STACK": d.name}
	}
	return d.template.environment(function)
}

func (d *deployed) putParameter(name, value string) {
	must(ssm.NewFromConfig(d.aws.Config).PutParameter(d.t.Context(),
		&ssm.PutParameterInput{Name: &name, Value: &value, Type: types.ParameterTypeString, Overwrite: new(true)}))
}

// serveLambda is the poll function's address. An asynchronous call is left for tick to make.
func (d *deployed) serveLambda(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
	switch {
	case call.Service != "lambda":
		next.ServeHTTP(w, r)
	case call.Resource != d.template.property("PollFunction", "FunctionName"):
		call.Refuse(w, http.StatusNotFound, "ResourceNotFoundException")
	case r.Header.Get("X-Amz-Invocation-Type") == "Event":
		w.WriteHeader(http.StatusAccepted)
	default:
		answer, err := d.invoke("poll", string(call.Body))
		if err != nil {
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
			answer = must(json.Marshal(map[string]string{"errorMessage": err.Error()}))
		}
		_, _ = w.Write(answer)
	}
}

// recordCall keeps what is sent, and sees that no secret goes anywhere but to its store.
func (d *deployed) recordCall(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
	if call.Service != "secretsmanager" {
		d.checkForSecrets("a call of "+call.Operation, call.Body)
	}
	d.mu.Lock()
	d.bodies[call.Operation] = append(d.bodies[call.Operation], call.Body)
	d.mu.Unlock()
	next.ServeHTTP(w, r)
}

// takeBodies returns the bodies of an operation's calls since it was last asked.
func (d *deployed) takeBodies(operation string) [][]byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer delete(d.bodies, operation)
	return d.bodies[operation]
}

func (d *deployed) watchForSecrets(secrets ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, secret := range secrets {
		// A key may be quoted a line at a time.
		d.secrets = append(d.secrets, slices.DeleteFunc(strings.Split(secret, "\n"), func(line string) bool { return len(line) < 8 })...)
	}
}

func (d *deployed) checkForSecrets(place string, text []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, secret := range d.secrets {
		if bytes.Contains(text, []byte(secret)) {
			d.t.Errorf("the secret %q is in %s", secret, place)
		}
	}
}

func (d *deployed) putJob(name, text string, secrets *job.Secrets) {
	d.t.Helper()
	if secrets != nil {
		d.watchForSecrets(secrets.Password, secrets.SSHKey, secrets.SSHKeyPassphrase, secrets.SecretAccessKey)
	}
	j, err := job.Parse(name, []byte(text))
	check(d.t, err)
	check(d.t, d.backend.Jobs.Put(d.t.Context(), j, secrets))
}
