package stack

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"sluice/shared/internal/awscall"
	"sluice/shared/ledger"
)

// runEvent is the detail of an event.
type runEvent struct {
	Stack string `json:"stack"`
	ledger.Summary
}

// truncateWarnings returns the run with no more warnings than an event or a response has room for.
func truncateWarnings(run ledger.Summary) ledger.Summary {
	const most = 5
	more := len(run.Warnings) - most
	if more > 0 {
		run.Warnings = append(run.Warnings[:most:most], fmt.Sprintf("and %d more, which `sluice show` lists", more))
	}
	return run
}

func (p publisher) RunEnded(ctx context.Context, run ledger.Summary) error {
	detail, err := json.Marshal(runEvent{Stack: p.stack, Summary: truncateWarnings(run)})
	if err != nil {
		return err
	}
	sent, err := awscall.WithTimeout(context.WithoutCancel(ctx), notifyTimeout, p.events.PutEvents, &eventbridge.PutEventsInput{
		Entries: []types.PutEventsRequestEntry{{Source: new("sluice"), DetailType: new("Run Finished"), Detail: new(string(detail))}},
	})
	if err != nil {
		return err
	}
	for _, entry := range sent.Entries {
		if entry.ErrorCode != nil {
			return fmt.Errorf("EventBridge answered %s: %s", *entry.ErrorCode, aws.ToString(entry.ErrorMessage))
		}
	}
	return nil
}
