package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"sluice/shared/fault"
	"sluice/shared/internal/awscall"
	"sluice/shared/jobstore"
	ssmstore "sluice/shared/jobstore/ssm"
	"sluice/shared/store/dynamo"
)

// deployment is a stack's resources. It can do without the state machine and the alert topic.
type deployment struct {
	config                   aws.Config
	name, workBucket         string
	stateMachine, alertTopic string
}

var stackName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)

// findDeployment looks up the resources in the parameters that the template writes.
func findDeployment(ctx context.Context, config aws.Config, name string) (deployment, error) {
	d := deployment{config: config, name: name}
	if !stackName.MatchString(name) {
		return d, fault.Settingsf("%q cannot name a stack: give the stack_name that it was deployed with", name)
	}
	if config.Region == "" {
		return d, fault.Settingsf("no AWS region is set for the stack %s: give --region, or set AWS_REGION or the profile's region", name)
	}
	resources := map[string]*string{"work-bucket": &d.workBucket, "state-machine": &d.stateMachine, "alert-topic": &d.alertTopic}
	input := &ssm.GetParametersInput{}
	for resource := range resources {
		input.Names = append(input.Names, "/"+name+"/"+resource)
	}
	found, err := awscall.Do(ctx, ssmstore.NewClient(config).GetParameters, input)
	if err != nil {
		return d, fmt.Errorf("look up the stack %s: %w", name, err)
	}
	for _, parameter := range found.Parameters {
		*resources[path.Base(aws.ToString(parameter.Name))] = aws.ToString(parameter.Value)
	}
	if d.workBucket == "" {
		return d, fault.Settingsf("there is no stack %s in %s, since the parameter /%[1]s/work-bucket is missing: "+
			"check the name, the region and the account, or deploy it with `sam deploy`",
			name, config.Region)
	}
	return d, nil
}

// deploymentFromEnvironment calls Parameter Store only if a resource is not named, since a burst of cold starts would be throttled.
func deploymentFromEnvironment(ctx context.Context, config aws.Config, getenv func(string) string) (deployment, error) {
	d := deployment{
		config:       config,
		name:         getenv("SLUICE_STACK"),
		workBucket:   getenv("SLUICE_WORK_BUCKET"),
		stateMachine: getenv("SLUICE_STATE_MACHINE"),
		alertTopic:   getenv("SLUICE_ALERT_TOPIC"),
	}
	if d.name == "" {
		return d, errors.New("SLUICE_STACK is not set: set it to the stack's name")
	}
	if d.workBucket != "" && d.stateMachine != "" && d.alertTopic != "" {
		return d, nil
	}
	found, err := findDeployment(ctx, config, d.name)
	d.workBucket = cmp.Or(d.workBucket, found.workBucket)
	d.stateMachine = cmp.Or(d.stateMachine, found.stateMachine)
	d.alertTopic = cmp.Or(d.alertTopic, found.alertTopic)
	return d, err
}

// backend opens the stack's resources.
func (d deployment) backend(options Options) *Backend {
	opened := dynamo.New(d.config, d.name, d.workBucket)
	jobs := jobstore.Revised{Store: ssmstore.New(d.config, d.name, opened.Entries), Entries: opened.Entries}
	backend := newBackend(opened, jobs, options)
	backend.poll = d.pollFunction()
	backend.identity = sts.NewFromConfig(d.config)
	backend.Runner.Publisher = d.publisher(jobs, backend.Runner.Log)
	if d.stateMachine != "" {
		backend.Runner.StateMachine = stateMachine{client: sfn.NewFromConfig(d.config), arn: d.stateMachine}
	}
	return backend
}
