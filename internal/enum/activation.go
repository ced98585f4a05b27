package enum

import "github.com/pangolin-ml/pangolin/asm"

// Activations names the non-linearities.
var Activations = Names[asm.Activation]{
	Setting: "activation",
	Values:  []string{asm.Linear: "linear", asm.Sigmoid: "sigmoid", asm.Tanh: "tanh", asm.ReLU: "relu", asm.Softplus: "softplus"},
}
