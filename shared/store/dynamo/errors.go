package dynamo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"sluice/shared/store"
)

var (
	errThrottled   = errors.New("DynamoDB is throttling requests")
	errCredentials = errors.New("cannot get AWS credentials")
	errIncomplete  = errors.New("the answer was cut short or damaged")
)

// classify wraps an SDK error in the store's error of that class, and names the table.
func (c tableClient) classify(action string, err error) error {
	var class error
	switch {
	case errors.Is(err, errCredentials):
		// Nothing was sent, and any error code is the credential provider's, so this comes first.
		return fmt.Errorf("table %s: %w: %w", c.name, store.ErrUnavailable, err)
	case hasCode(err, "ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded",
		"TransactionConflictException", "ReplicatedWriteConflictException"):
		class = errThrottled
	case hasCode(err, "ResourceNotFoundException", "TableNotFoundException"):
		class = store.ErrNotFound
	case httpStatus(err) >= http.StatusInternalServerError:
		class = store.ErrUnavailable
	case isUnanswered(err), hasCode(err, "RequestTimeout", "RequestTimeoutException"):
		class = store.ErrUnanswered
	case isStaleSignature(err):
		class = store.ErrUnavailable
	case hasCode(err, "ValidationException", "ItemCollectionSizeLimitExceededException"):
		class = fmt.Errorf("%s: %w", action, store.ErrInvalid)
	case hasCode(err, "AccessDeniedException", "AccessDenied"):
		class = fmt.Errorf("access denied; allow dynamodb:%s on it", action)
	case errors.As(err, new(*smithy.DeserializationError)):
		class = errors.New("unreadable answer")
	default:
		class = errors.New(action)
	}
	return fmt.Errorf("table %s: %w: %w", c.name, class, serviceError(err))
}

func isUnanswered(err error) bool {
	return errors.Is(err, errIncomplete) || errors.As(err, new(*smithyhttp.RequestSendError)) ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

// isStaleSignature reports an expired token or a wrong clock, which the SDK corrects for the next attempt.
// It marks the second as retryable.
func isStaleSignature(err error) bool {
	return hasCode(err, "ExpiredTokenException", "ExpiredToken") || retry.RetryableError{}.IsErrorRetryable(err).Bool()
}

// httpStatus is zero if there was no response.
func httpStatus(err error) int {
	failure, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || failure.Response == nil || failure.Response.Response == nil {
		return 0
	}
	return failure.HTTPStatusCode()
}

// serviceError strips the SDK's wrapping from a service's own error.
func serviceError(err error) error {
	apiErr, ok := errors.AsType[smithy.APIError](err)
	if !ok || apiErr.ErrorCode() == "UnknownError" { // a proxy's response has only its status
		return err
	}
	return apiErr
}

func hasCode(err error, codes ...string) bool {
	apiErr, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, apiErr.ErrorCode())
}

func conditionFailed(err error) bool { return hasCode(err, "ConditionalCheckFailedException") }
