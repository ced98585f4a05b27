package mtc

import (
	"math"
	"slices"

	"github.com/pangolin-ml/pangolin/asm"
	"github.com/pangolin-ml/pangolin/mat"
)

// leastLogShare keeps probabilities, and the gradients made of them, clear of subnormal numbers.
const leastLogShare = -30

// softmax sets p, which may be logits itself, to each row's probabilities.
func softmax(p, logits mat.Matrix) {
	for i := range p.Rows {
		dst, top := p.Row(i), slices.Max(logits.Row(i))
		for k, logit := range logits.Row(i) {
			dst[k] = max(logit-top, leastLogShare)
		}
	}
	asm.Exp(p.Block(), p.Block())
	for i := range p.Rows {
		normalise(p.Row(i))
	}
}

func normalise(p []float32) {
	var sum float32
	for _, v := range p {
		sum += v
	}
	for k := range p {
		p[k] /= sum
	}
}

// likeliest returns the first of the largest.
func likeliest(p []float32) (best int) {
	for k, v := range p {
		if v > p[best] {
			best = k
		}
	}
	return best
}

func dot(a, b []float32) (sum float32) {
	for k, v := range a {
		sum += v * b[k]
	}
	return sum
}

// crossEntropy returns −Σ target·log p, and adds weight times its gradient in the logits to gradient.
func crossEntropy(gradient, p, logits, target []float32, weight float32) float32 {
	top := likeliest(p)
	for k := range p {
		gradient[k] += weight * (p[k] - target[k])
	}
	return weight * (logits[top] - float32(math.Log(float64(p[top]))) - dot(target, logits))
}
