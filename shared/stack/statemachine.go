package stack

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"sluice/shared/internal/awscall"
	"sluice/shared/run"
)

// stateMachine starts and watches the Step Functions executions that write large plans.
type stateMachine struct {
	client *sfn.Client
	arn    string
}

// stateMachineTimeout fits in the time that a function reserves for cleaning up.
const stateMachineTimeout = 10 * time.Second

func (m stateMachine) Start(ctx context.Context, name string, execution run.Execution) error {
	input, _ := json.Marshal(execution) // only strings and numbers
	request := &sfn.StartExecutionInput{StateMachineArn: &m.arn, Name: &name, Input: new(string(input))}
	_, err := awscall.WithTimeout(ctx, stateMachineTimeout, m.client.StartExecution, request)
	if err != nil && !awscall.Is[*types.ExecutionAlreadyExists](err) {
		return fmt.Errorf("start the execution %s: %w", name, err)
	}
	return nil
}

func (m stateMachine) Running(ctx context.Context, name string) (bool, error) {
	arn := strings.Replace(m.arn, ":stateMachine:", ":execution:", 1) + ":" + name
	execution, err := awscall.WithTimeout(ctx, stateMachineTimeout, m.client.DescribeExecution, &sfn.DescribeExecutionInput{ExecutionArn: &arn})
	if awscall.Is[*types.ExecutionDoesNotExist](err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("ask after the execution %s: %w", name, err)
	}
	return execution.Status == types.ExecutionStatusRunning, nil
}
