// Package parallel makes a few calls to a service at once, so that their round trips overlap.
package parallel

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Calls is how many are made at once.
const Calls = 16

// ForEach calls do with each item. The first error cancels the other calls, and is returned.
func ForEach[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	_, err := Map(ctx, items, func(ctx context.Context, item T) (struct{}, error) { return struct{}{}, do(ctx, item) })
	return err
}

// Map is ForEach for calls with a result. The results are in the order of the items.
func Map[T, R any](ctx context.Context, items []T, do func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Calls)
	for i, item := range items {
		group.Go(func() (err error) {
			results[i], err = do(ctx, item)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}
