package dynamo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"sluice/shared/backoff"
	"sluice/shared/store"
)

// retryPolicy replaces the SDK's retries, which would send a write again without first checking the lease.
type retryPolicy struct {
	// timeout limits one attempt.
	timeout time.Duration
	// afterFaults and afterThrottling limit how long attempts go on.
	afterFaults, afterThrottling time.Duration
}

var (
	singleAttempt = retryPolicy{timeout: 30 * time.Second}
	// A lease is lost within seconds, so the ledger must not wait long for one response.
	ledgerRetries = retryPolicy{timeout: 3 * time.Second, afterFaults: 6 * time.Second, afterThrottling: 6 * time.Second}
	// A page of entries is large, and no lease waits for it.
	listRetries   = retryPolicy{timeout: 30 * time.Second, afterFaults: 6 * time.Second, afterThrottling: 6 * time.Second}
	readRetries   = retryPolicy{timeout: time.Minute, afterFaults: 90 * time.Second, afterThrottling: 10 * time.Minute}
	schemaRetries = retryPolicy{timeout: 10 * time.Second, afterFaults: 30 * time.Second, afterThrottling: time.Minute}
)

var retryBackoff = backoff.Exponential{
	First:  15 * time.Millisecond,
	Max:    time.Second,
	Jitter: func(limit time.Duration) time.Duration { return limit/2 + backoff.Random(limit/2) },
}

// tableClient is a table's name and the client that reaches it.
type tableClient struct {
	client *dynamodb.Client
	name   string
}

// operation is a method of the SDK's client.
type operation[In, Out any] func(context.Context, *In, ...func(*dynamodb.Options)) (*Out, error)

// call makes an SDK call under a retry policy. action is the call's name in IAM.
func call[In, Out any](ctx context.Context, c tableClient, policy retryPolicy, action string, op operation[In, Out], input *In) (*Out, error) {
	var output *Out
	err := c.retry(ctx, policy, action, func(ctx context.Context) (err error) {
		output, err = op(ctx, input, bufferResponse(nil))
		return err
	})
	return output, err
}

// callBulk is call for the operations that carry many items. It returns the response's JSON undecoded,
// and sends requestBody, if there is one, in place of input. The SDK's own codec takes more than twice the CPU.
func callBulk[In, Out any](ctx context.Context, c tableClient, policy retryPolicy, action string, op operation[In, Out],
	input *In, requestBody []byte,
) (string, error) {
	var responseBody string
	options := []func(*dynamodb.Options){bufferResponse(&responseBody)}
	if requestBody != nil {
		options = append(options, replaceRequestBody(requestBody))
	}
	err := c.retry(ctx, policy, action, func(ctx context.Context) error {
		_, err := op(ctx, input, options...)
		return err
	})
	return responseBody, err
}

// retry repeats attempt until it succeeds, fails for good or the policy's time is up.
func (c tableClient) retry(ctx context.Context, policy retryPolicy, action string, attempt func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	start := time.Now()
	failingSince := start // throttling resets it, since it shows that the table is there
	for tries := 0; ; tries++ {
		attemptCtx, cancel := context.WithTimeout(ctx, policy.timeout)
		err := attempt(attemptCtx)
		cancel()
		if err == nil {
			return nil
		}
		err = c.classify(action, err)
		throttled := errors.Is(err, errThrottled)
		transient := errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrUnanswered)
		again := throttled && time.Since(start) < policy.afterThrottling || transient && time.Since(failingSince) < policy.afterFaults
		if !again {
			return err
		}
		if retryBackoff.Wait(ctx, tries) != nil {
			return fmt.Errorf("%w (%w)", err, ctx.Err())
		}
		if throttled {
			failingSince = time.Now()
		}
	}
}
