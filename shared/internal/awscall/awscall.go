// Package awscall has the helpers that calls of the AWS SDK share.
package awscall

import (
	"context"
	"errors"
	"time"
)

// Timeout is the time for an ordinary call, with its retries.
const Timeout = 30 * time.Second

// WithTimeout makes a call with a time limit, which the SDK does not have.
func WithTimeout[In, Out, Option any](
	ctx context.Context, limit time.Duration, call func(context.Context, In, ...Option) (Out, error), input In,
) (Out, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return call(ctx, input)
}

// Do makes a call within Timeout.
func Do[In, Out, Option any](ctx context.Context, call func(context.Context, In, ...Option) (Out, error), input In) (Out, error) {
	return WithTimeout(ctx, Timeout, call, input)
}

// Is reports whether err wraps an E.
func Is[E error](err error) bool { return errors.As(err, new(E)) }
