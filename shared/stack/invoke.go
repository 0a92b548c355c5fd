package stack

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"sluice/shared/inbox"
	"sluice/shared/internal/awscall"
	"sluice/shared/scheduler"
)

// pollFunction invokes a stack's poll function.
type pollFunction struct {
	client *lambda.Client
	name   string
}

func (d deployment) pollFunction() *pollFunction {
	return &pollFunction{client: lambda.NewFromConfig(d.config), name: d.name + "-poll"}
}

func (p *pollFunction) input(call scheduler.Call, kind types.InvocationType) *lambda.InvokeInput {
	payload, _ := json.Marshal(call) // only strings
	return &lambda.InvokeInput{FunctionName: &p.name, InvocationType: kind, Payload: payload}
}

// start queues a call.
func (p *pollFunction) start(ctx context.Context, call scheduler.Call) error {
	if _, err := awscall.WithTimeout(ctx, 10*time.Second, p.client.Invoke, p.input(call, types.InvocationTypeEvent)); err != nil {
		return fmt.Errorf("invoke %s for %s%s: %w", p.name, call.Job, call.Resume, err)
	}
	return nil
}

// run makes a call, once, and waits for its end.
func (p *pollFunction) run(ctx context.Context, call scheduler.Call) error {
	const longestCall = 16 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	out, err := p.client.Invoke(ctx, p.input(call, types.InvocationTypeRequestResponse),
		func(o *lambda.Options) { o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0 })
	if err != nil {
		return fmt.Errorf("invoke %s: %w", p.name, err)
	}
	var reply struct {
		Response
		ErrorMessage string
	}
	err = json.Unmarshal(out.Payload, &reply)
	switch {
	case err != nil:
		return fmt.Errorf("the answer of %s: %w", p.name, err)
	case out.FunctionError != nil || reply.ErrorMessage != "":
		return fmt.Errorf("%s: %s", p.name, reply.ErrorMessage)
	case reply.Paused:
		return inbox.ErrPaused
	default:
		return nil
	}
}
