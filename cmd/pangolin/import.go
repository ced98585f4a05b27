package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/pangolin-ml/pangolin"
	"github.com/pangolin-ml/pangolin/ae"
	"github.com/pangolin-ml/pangolin/io/dataset"
)

const importDetails = `
WEIGHTS is a state_dict of Linear layers, saved by safetensors.torch.save_file.
It does not record activations, so -activations is required. Tensors named mean
and std, if any, standardise the input. It prints the layers as it took them.

The model encodes. If it returns to its input's width it also reconstructs, and
a detector can rest on it.

  pangolin import net.safetensors -activations relu,linear,relu,linear -o net.model`

func defineImport(flags *flag.FlagSet) action {
	var config pangolin.ImportConfig
	flags.Func("activations", "the `functions` that follow the layers, one each: linear, sigmoid, tanh, relu or softplus", func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			var a ae.Activation
			if err := a.UnmarshalText([]byte(strings.TrimSpace(name))); err != nil {
				return err
			}
			config.Stack.Activations = append(config.Stack.Activations, a)
		}
		return nil
	})
	flags.Var((*names)(&config.Stack.Layers), "layers", "the layers' `names` in order, as fc1,fc2 (default: sorted, a decoder's last)")
	flags.Var((*count)(&config.Stack.EncoderLayers), "encoder-layers", "the `number` of layers that lead to the code (default: by their names, or to the narrowest)")
	flags.Var((*names)(&config.Columns), "columns", "the inputs' `names`, as A,B, by which to find them in data files")
	flags.Var(&config.Shape, "shape", "the inputs are images of `HxW[xC]`")
	path := flags.String("o", "", "the `file` to write the model to")

	return func(ctx context.Context, c *console, args []string) error {
		if err := checkModelPath(*path, args...); err != nil {
			return err
		}
		file, err := await(ctx, func() ([]byte, error) { return os.ReadFile(args[0]) })
		if err != nil {
			return err
		}
		m, err := pangolin.Import(file, config)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if err := m.Save(*path); err != nil {
			return err
		}
		return describe(c.stdout, m)
	}
}

// importedFamily can be described, but not trained.
var importedFamily = family{kinds: []string{ae.Imported.String()}, new: func() settings { return importedSettings{} }}

type importedSettings struct{}

func (importedSettings) define(*flag.FlagSet) {}

func (importedSettings) prepare(context.Context, string, runFlags, *dataset.Options) error {
	return errNotTrainable()
}

func (importedSettings) train(context.Context, *console, *dataset.Data, pangolin.Config) (*pangolin.Model, error) {
	return nil, errNotTrainable()
}

func errNotTrainable() error { return usagef("\"pangolin import\" makes that kind of model") }

func (importedSettings) recall(m *pangolin.Model) (facts []fact) {
	stack := m.AutoEncoder().Stack()
	encoder, decoder := m.AutoEncoder().Layers()
	for i, layer := range append(encoder, decoder...) {
		part := "encoder"
		if i >= len(encoder) {
			part = "decoder"
		}
		facts = append(facts, fact{part, fmt.Sprintf("%s: %d to %d, %v", stack.Layers[i], layer.Inputs(), layer.Units(), stack.Activations[i])})
	}
	return facts
}
