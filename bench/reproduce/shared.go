package main

import (
	"context"
	"encoding/json"

	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/mat"
)

// An encoder is an auto-encoder that several runs share.
type encoder struct {
	name   string
	config ae.Config
}

func (e encoder) fit(ctx context.Context, r *run, x mat.Matrix) (*ae.Model, error) {
	file, err := r.shared(ctx, e.name, func(string) ([]byte, error) {
		model, err := ae.Fit(ctx, x, e.config)
		if err != nil {
			return nil, err
		}
		return model.MarshalBinary()
	})
	if err != nil {
		return nil, err
	}
	return ae.Load(file)
}

// chooseOnce shares among runs a choice of settings, which JSON must be able to hold.
func chooseOnce[T any](ctx context.Context, r *run, name string, choose func() (T, error)) (choice T, err error) {
	text, err := r.shared(ctx, name, func(string) ([]byte, error) {
		choice, err := choose()
		if err != nil {
			return nil, err
		}
		return json.Marshal(choice)
	})
	if err == nil {
		err = json.Unmarshal(text, &choice)
	}
	return choice, err
}
