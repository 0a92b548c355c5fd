package dynamo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// replaceRequestBody sends body in place of what the SDK has serialized. The SDK then signs and sends it as its own.
func replaceRequestBody(body []byte) func(*dynamodb.Options) {
	replace := func(ctx context.Context, in middleware.SerializeInput, next middleware.SerializeHandler) (
		middleware.SerializeOutput, middleware.Metadata, error,
	) {
		request, err := in.Request.(*smithyhttp.Request).SetStream(bytes.NewReader(body))
		if err != nil {
			return middleware.SerializeOutput{}, middleware.Metadata{}, err
		}
		request.ContentLength = int64(len(body))
		in.Request = request
		return next.HandleSerialize(ctx, in)
	}
	return func(o *dynamodb.Options) {
		o.HTTPClient = inMemoryBody{client: o.HTTPClient, body: body}
		o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
			return stack.Serialize.Insert(middleware.SerializeMiddlewareFunc("ReplaceRequestBody", replace), "OperationSerializer", middleware.After)
		})
	}
}

// inMemoryBody takes the SDK's wrapper off a request's body. Unless net/http sees that a body is in memory,
// it sends the headers in a packet of their own, and copies the body through a new buffer.
type inMemoryBody struct {
	client dynamodb.HTTPClient
	body   []byte
}

func (b inMemoryBody) Do(request *http.Request) (*http.Response, error) {
	request.Body = io.NopCloser(bytes.NewReader(b.body))
	return b.client.Do(request)
}

// bufferResponse reads the whole response before the SDK decodes it, to tell a broken transfer from a body that is not DynamoDB's.
// If undecoded is not nil, a successful response goes there, and the SDK decodes an empty one.
func bufferResponse(undecoded *string) func(*dynamodb.Options) {
	buffer := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (
		middleware.DeserializeOutput, middleware.Metadata, error,
	) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		if err != nil {
			return out, metadata, err
		}
		response := out.RawResponse.(*smithyhttp.Response)
		body, err := readBody(response)
		if err != nil {
			return out, metadata, fmt.Errorf("%w: %w", errIncomplete, err)
		}
		if undecoded != nil && response.StatusCode == http.StatusOK {
			*undecoded = body
			body = "{}"
		}
		response.Body = io.NopCloser(strings.NewReader(body))
		response.ContentLength = int64(len(body))
		return out, metadata, nil
	}
	return dynamodb.WithAPIOptions(func(stack *middleware.Stack) error {
		return stack.Deserialize.Insert(middleware.DeserializeMiddlewareFunc("BufferResponse", buffer), "OperationDeserializer", middleware.After)
	})
}

// readBody also fails on a wrong checksum, which the SDK's reader checks.
func readBody(response *smithyhttp.Response) (string, error) {
	length := max(int(response.ContentLength), 512)
	var body strings.Builder
	body.Grow(length)
	_, err := io.CopyBuffer(&body, response.Body, make([]byte, min(length, 64<<10)))
	return body.String(), errors.Join(err, response.Body.Close())
}

// markCredentialErrors wraps a failure to get credentials in errCredentials, since the SDK has no type for it.
// Wrapping the provider instead would hide its cache, which the SDK clears when a token is refused.
func markCredentialErrors(stack *middleware.Stack) error {
	const id = "GetIdentity"
	getIdentity, found := stack.Finalize.Get(id)
	if !found {
		return fmt.Errorf("the AWS SDK has no %s middleware", id)
	}
	mark := func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (
		middleware.FinalizeOutput, middleware.Metadata, error,
	) {
		gotCredentials := false
		proceed := func(ctx context.Context, in middleware.FinalizeInput) (middleware.FinalizeOutput, middleware.Metadata, error) {
			gotCredentials = true
			return next.HandleFinalize(ctx, in)
		}
		out, metadata, err := getIdentity.HandleFinalize(ctx, in, middleware.FinalizeHandlerFunc(proceed))
		if err != nil && !gotCredentials {
			err = fmt.Errorf("%w: %w", errCredentials, err)
		}
		return out, metadata, err
	}
	_, err := stack.Finalize.Swap(id, middleware.FinalizeMiddlewareFunc(id, mark))
	return err
}
