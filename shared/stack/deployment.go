package stack

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"sluice/shared/fault"
	"sluice/shared/importer"
	"sluice/shared/ledger"
	"sluice/shared/store/dynamo"
)

// deployment is a stack's resources. It can do without the state machine and the alert topic.
type deployment struct {
	config                   aws.Config
	name, workBucket         string
	stateMachine, alertTopic string
}

var stackName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)

// find looks up the resources in the parameters that the template writes.
func find(ctx context.Context, config aws.Config, name string) (deployment, error) {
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
	found, err := within(ctx, patience, d.parameters().GetParameters, input)
	if err != nil {
		return d, fmt.Errorf("look up the stack %s: %w", name, err)
	}
	for _, parameter := range found.Parameters {
		*resources[path.Base(aws.ToString(parameter.Name))] = aws.ToString(parameter.Value)
	}
	if d.workBucket == "" {
		return d, fault.Settingsf("there is no stack %s in %s, since the parameter /%[1]s/work-bucket is missing: check the name, the region and the account, or deploy it with `sam deploy`",
			name, config.Region)
	}
	return d, nil
}

// equip gives the importer the stack's resources.
func (d deployment) equip(im *importer.Importer) {
	im.Store = dynamo.New(d.config, d.name, d.workBucket)
	im.Ledger, im.Jobs, im.Observer = ledger.New(im.Store.Entries), d.shelf(), d.observer(im.Log)
	if d.stateMachine != "" {
		im.Distributor = d.distributor()
	}
}

// patience is the time for an ordinary call, with its retries.
const patience = 30 * time.Second

// within makes a call with a time limit, which the SDK does not have.
func within[In, Out, Option any](ctx context.Context, limit time.Duration, call func(context.Context, In, ...Option) (Out, error), input In) (Out, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return call(ctx, input)
}

// is reports whether err wraps an E.
func is[E error](err error) bool { return errors.As(err, new(E)) }
