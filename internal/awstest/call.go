package awstest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"sluice/internal/dynamosim"
	"sluice/shared/store/dynamo/wire"
)

// Call is a request to AWS.
type Call struct {
	AccessKey string
	// Service is the prefix of the service's IAM actions, such as "dynamodb" or "states".
	Service string
	// Operation is the API's name for the call, such as "HeadObject".
	Operation string
	// Resource is the plain name of the table, bucket/key, parameter, secret or function, or else an ARN.
	Resource string
	// Needs is what the caller's role must allow.
	Needs []Need
	// Fault is what Inject did to the call as a whole, if anything.
	Fault Fault
	// Body is given only to interceptors.
	Body []byte
}

// Need is an IAM action on a resource's ARN.
type Need struct{ Action, Resource string }

var credentialScope = regexp.MustCompile(`Credential=([^/]*)/[^/]*/[^/]*/([^/]*)/`)

func identify(r *http.Request, body []byte) Call {
	var call Call
	scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization"))
	if scope != nil {
		call.AccessKey, call.Service = scope[1], scope[2]
	}
	_, call.Operation, _ = strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	switch {
	case call.Service == "dynamodb":
		call.identifyDynamoDB(string(body))
	case call.Service == "s3":
		call.identifyS3(r)
	case call.Service == "lambda":
		call.identifyLambda(r)
	case call.Operation != "":
		call.identifyJSON(body)
	default:
		form, _ := url.ParseQuery(string(body))
		call.Operation = cmp.Or(form.Get("Action"), r.Method+" "+r.URL.Path)
		call.Resource = cmp.Or(form.Get("TopicArn"), form.Get("RoleArn"), "*")
		if call.Operation != "GetCallerIdentity" { // AWS answers it whatever the policies say
			call.need(call.Operation, call.Resource)
		}
	}
	return call
}

func (c *Call) need(action, resource string) {
	c.Needs = append(c.Needs, Need{c.Service + ":" + action, resource})
}

// arn returns the ARN of a resource that is given by name or by ARN.
func (c *Call) arn(kind, name string) string {
	if strings.HasPrefix(name, "arn:") {
		return name
	}
	return "arn:aws:" + c.Service + ":" + Region + ":" + Account + ":" + kind + name
}

func (c *Call) identifyDynamoDB(body string) {
	// Faults in the body are left to the strict layer.
	var request dynamosim.Request
	var tables []string
	if strings.HasPrefix(c.Operation, "Batch") {
		d := wire.NewDecoder(body)
		for member := range d.Object() {
			if member != "RequestItems" {
				d.Raw()
				continue
			}
			for table := range d.Object() {
				tables = append(tables, strings.Clone(table))
				d.Raw()
			}
		}
	} else {
		_ = json.Unmarshal([]byte(body), &request)
		tables = []string{request.TableName}
	}
	for _, c.Resource = range tables {
		arn := c.arn("table/", c.Resource)
		if request.IndexName != "" {
			arn += "/index/" + request.IndexName
		}
		c.need(c.Operation, arn)
	}
}

func (c *Call) identifyJSON(body []byte) {
	var request struct {
		Name, Path, SecretId, StateMachineArn, ExecutionArn, QueueUrl string
		Names                                                         []string
		Entries                                                       []struct{ EventBusName string }
	}
	_ = json.Unmarshal(body, &request) // the emulator refuses what is not JSON
	if c.Operation == "PutEvents" {
		for _, entry := range request.Entries {
			c.Resource = cmp.Or(entry.EventBusName, "default")
			c.need(c.Operation, c.arn("event-bus/", c.Resource))
		}
		return
	}
	c.Resource = cmp.Or(request.StateMachineArn, request.ExecutionArn, request.SecretId, request.Path, request.Name, request.QueueUrl)
	names := request.Names
	if names == nil {
		names = []string{c.Resource}
	}
	for _, name := range names {
		switch {
		case name == "":
			name = "*"
		case c.Service == "ssm":
			name = c.arn("parameter/", strings.Trim(name, "/"))
		case c.Service == "secretsmanager" && !strings.HasPrefix(name, "arn:"):
			name = c.arn("secret:", name+"-AbCdEf") // AWS adds six random characters
		}
		c.need(c.Operation, name)
	}
}

func (c *Call) identifyLambda(r *http.Request) {
	_, rest, _ := strings.Cut(r.URL.Path, "/functions/")
	c.Resource, rest, _ = strings.Cut(rest, "/")
	action := r.Method + " " + r.URL.Path
	c.Operation = action
	if rest == "invocations" {
		c.Operation, action = "Invoke", "InvokeFunction"
	}
	c.need(action, c.arn("function:", c.Resource))
}

// s3Operation is recognised by its method, by whether it names an object, and by a query parameter.
type s3Operation struct {
	method       string
	object       bool
	parameter    string
	name, action string
}

var s3Operations = []s3Operation{
	{"GET", false, "location", "GetBucketLocation", "GetBucketLocation"},
	{"GET", false, "versions", "ListObjectVersions", "ListBucketVersions"},
	{"GET", false, "list-type", "ListObjectsV2", "ListBucket"},
	{"PUT", false, "versioning", "PutBucketVersioning", "PutBucketVersioning"},
	{"PUT", false, "notification", "PutBucketNotificationConfiguration", "PutBucketNotification"},
	{"HEAD", false, "", "HeadBucket", "ListBucket"},
	{"PUT", false, "", "CreateBucket", "CreateBucket"},
	{"GET", true, "tagging", "GetObjectTagging", "GetObjectTagging"},
	{"PUT", true, "tagging", "PutObjectTagging", "PutObjectTagging"},
	{"POST", true, "uploads", "CreateMultipartUpload", "PutObject"},
	{"PUT", true, "uploadId", "UploadPart", "PutObject"},
	{"POST", true, "uploadId", "CompleteMultipartUpload", "PutObject"},
	{"DELETE", true, "uploadId", "AbortMultipartUpload", "AbortMultipartUpload"},
	{"GET", true, "versionId", "GetObject", "GetObjectVersion"},
	{"HEAD", true, "versionId", "HeadObject", "GetObjectVersion"},
	{"DELETE", true, "versionId", "DeleteObject", "DeleteObjectVersion"},
	{"GET", true, "", "GetObject", "GetObject"},
	{"HEAD", true, "", "HeadObject", "GetObject"},
	{"PUT", true, "", "PutObject", "PutObject"},
	{"DELETE", true, "", "DeleteObject", "DeleteObject"},
}

func (c *Call) identifyS3(r *http.Request) {
	const arn = "arn:aws:s3:::"
	bucket, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	c.Resource = bucket
	if key != "" {
		c.Resource += "/" + key
	}
	query := r.URL.Query()
	// An unknown operation needs an action that no role allows.
	operation := s3Operation{name: r.Method + " ?" + r.URL.RawQuery, action: "Unknown"}
	i := slices.IndexFunc(s3Operations, func(o s3Operation) bool {
		return o.method == r.Method && o.object == (key != "") && (o.parameter == "" || query.Has(o.parameter))
	})
	if i >= 0 {
		operation = s3Operations[i]
	}
	c.Operation = operation.name
	c.need(operation.action, arn+c.Resource)
	if r.Header.Get("X-Amz-Tagging") != "" {
		c.need("PutObjectTagging", arn+c.Resource)
	}
	if c.Operation == "DeleteObject" && r.Header.Get("If-Match") != "" {
		c.need("GetObject", arn+c.Resource)
	}
	source, err := url.Parse("/" + strings.TrimPrefix(r.Header.Get("X-Amz-Copy-Source"), "/"))
	if err == nil && source.Path != "/" {
		c.Operation = map[string]string{"PutObject": "CopyObject", "UploadPart": "UploadPartCopy"}[c.Operation]
		action := "GetObject"
		if source.Query().Has("versionId") {
			action = "GetObjectVersion"
		}
		c.need(action, arn+source.Path[1:])
	}
}
