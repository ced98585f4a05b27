package knn

import "context"

func chooseFinder(ctx context.Context, _ *segment, _ Config) (finder, error) {
	return plainScan{}, ctx.Err()
}
