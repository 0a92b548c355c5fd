package s3

import (
	"context"
	"errors"
	"net/http"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// leaveAcceptEncodingUnsigned is for Google Cloud Storage and for proxies, which rewrite that header and so break a signature over it.
// It is put back afterwards, or Go would ask for gzip and unpack what it gets.
func leaveAcceptEncodingUnsigned(stack *middleware.Stack) error {
	remove := editHeader("RemoveAcceptEncoding", func(header http.Header) { header.Del("Accept-Encoding") })
	restore := editHeader("RestoreAcceptEncoding", func(header http.Header) { header.Set("Accept-Encoding", "identity") })
	return errors.Join(
		stack.Finalize.Insert(remove, "Signing", middleware.Before),
		stack.Finalize.Insert(restore, "Signing", middleware.After),
	)
}

func editHeader(id string, edit func(http.Header)) middleware.FinalizeMiddleware {
	return middleware.FinalizeMiddlewareFunc(id, func(
		ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		edit(in.Request.(*smithyhttp.Request).Header)
		return next.HandleFinalize(ctx, in)
	})
}
