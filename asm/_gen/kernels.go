package main

import "math"

// Below these sizes slopes, gradients and running means count as zero. They are
// far under any effect on a float32 weight, and their products stay normal.
const (
	leastSlope    = 0x1p-40
	leastGradient = 0x1p-50
	leastMean     = 0x1p-60
	leastSquare   = 0x1p-100
)

// A catalogue collects kernels. A capital in a name exports the kernel.
type catalogue []*kernel

func (c *catalogue) define(name, doc string, describe func(k *kernel)) {
	k := &kernel{name: name, doc: doc}
	describe(k)
	*c = append(*c, k)
}

// assign defines a kernel that sets its first parameter, dst.
func (c *catalogue) assign(name, doc string, result func(k *kernel) *value) {
	c.define(name, doc, func(k *kernel) { k.write(k.param("dst", block), result(k)) })
}

func (c *catalogue) function(name, doc string, f func(x *value) *value) {
	c.assign(name, doc, func(k *kernel) *value { return f(k.input("x", block)) })
}

// accumulate defines a kernel that adds to its first parameter.
func (c *catalogue) accumulate(name, doc string, l layout, plus func(k *kernel, old *value) *value) {
	c.define(name, doc, func(k *kernel) {
		dst := k.param("dst", l)
		k.write(dst, plus(k, k.read(dst)))
	})
}

// reduce defines a kernel that adds each row's sum to its first parameter.
func (c *catalogue) reduce(name, doc string, summand func(k *kernel) *value) {
	c.define(name, doc, func(k *kernel) { k.sum(k.param("dst", perRow), summand(k)) })
}

func describeKernels() []*kernel {
	var c catalogue
	c.arithmetic()
	c.functions()
	c.derivatives()
	c.losses()
	c.optimisers()
	c.noise()
	c.factorisations()
	c.densities()
	c.selection()
	c.rounding()
	c.pixels()
	return c
}

func (c *catalogue) arithmetic() {
	c.function("Copy", "sets dst = x.", func(x *value) *value { return x })
	c.assign("Mul", "sets dst = a·b, element by element.", func(k *kernel) *value {
		return mul(k.input("a", block), k.input("b", block))
	})
	c.accumulate("AddMul", "adds a·b to dst, element by element.", block, func(k *kernel, old *value) *value {
		return mulAdd(k.input("a", block), k.input("b", block), old)
	})
	c.assign("Combine", "sets dst = alpha·a + beta·b.", func(k *kernel) *value {
		first := mul(k.input("alpha", scalar), k.input("a", block))
		return mulAdd(k.input("beta", scalar), k.input("b", block), first)
	})
	c.assign("ScaleRows", "sets dst[i,j] = x[i,j]·scale[i].", func(k *kernel) *value {
		return mul(k.input("x", block), k.input("scale", perRow))
	})
	c.assign("ScaleColumns", "sets dst[i,j] = x[i,j]·scale[j].", func(k *kernel) *value {
		return mul(k.input("x", block), k.input("scale", perColumn))
	})
	c.assign("ShiftScale", "sets dst[i,j] = (x[i,j] − shift[j])·scale[j].", func(k *kernel) *value {
		return mul(sub(k.input("x", block), k.input("shift", perColumn)), k.input("scale", perColumn))
	})
	c.assign("ScaleShift", "sets dst[i,j] = x[i,j]·scale[j] + shift[j].", func(k *kernel) *value {
		return mulAdd(k.input("x", block), k.input("scale", perColumn), k.input("shift", perColumn))
	})
	c.accumulate("AddColumnSums", "adds Σᵢ x[i,j] to dst[j], one row after another.", perColumn, func(k *kernel, old *value) *value {
		return add(old, k.input("x", block))
	})
	c.accumulate("AddColumnSquares", "adds Σᵢ x[i,j]² to dst[j], one row after another.", perColumn, func(k *kernel, old *value) *value {
		x := k.input("x", block)
		return mulAdd(x, x, old)
	})
	c.accumulate("AddWeightedSquares", "adds Σᵢ weights[i]·x[i,j]² to dst[j], one row after another.", perColumn, func(k *kernel, old *value) *value {
		x := k.input("x", block)
		return mulAdd(mul(x, k.input("weights", perRow)), x, old)
	})
	c.accumulate("AddBytes", "takes each element of words as four signed bytes, from its lowest bits up,\nand adds them to dst with the weights w0 to w3.", block, func(k *kernel, sum *value) *value {
		words := k.input("words", block)
		for i, weight := range []string{"w0", "w1", "w2", "w3"} {
			top := words
			if i < 3 {
				top = shiftLeft(words, 24-8*i)
			}
			sum = mulAdd(toFloat(shiftSigned(top, 24)), k.input(weight, scalar), sum)
		}
		return sum
	})
	c.reduce("AddRowDots", "adds Σⱼ a[i,j]·b[i,j] to dst[i].", func(k *kernel) *value {
		return mul(k.input("a", block), k.input("b", block))
	})
	c.reduce("MarkNonFinite", "sets dst[i] to NaN if row i holds an infinity or a NaN.", func(k *kernel) *value {
		return mul(k.input("x", block), 0)
	})
	c.reduce("AddExcess", "adds to dst[i] how far row i's elements lie outside [low, high], in all.", func(k *kernel) *value {
		x := k.input("x", block)
		return abs(sub(x, atMost(atLeast(x, k.input("low", scalar)), k.input("high", scalar))))
	})
}

func (c *catalogue) functions() {
	c.function("Exp", "sets dst = eˣ, within 2 ulp. It gives 0 for −Inf and +Inf on overflow.", exp)
	c.function("Log", "sets dst to the natural logarithm of x, within 2 ulp.\nIt gives −Inf for 0, +Inf for +Inf and NaN below 0.", logarithm)
	c.function("sigmoid", "", func(x *value) *value { return sigmoidFrom(x, decay(x)) })
	c.function("tanh", "", tanh)
	c.function("relu", "", func(x *value) *value { return atLeast(x, 0) })
	c.function("softplus", "", func(x *value) *value { return softplusFrom(x, decay(x)) })
}

func (c *catalogue) derivatives() {
	slope := func(name string, f func(h *value) *value) {
		c.function(name, "", func(h *value) *value {
			s := f(h)
			return ifLess(s, leastSlope, 0, s)
		})
	}
	slope("sigmoidSlope", func(h *value) *value { return mul(h, sub(1, h)) })
	slope("tanhSlope", func(h *value) *value { return mul(add(h, 1), sub(1, h)) })
	slope("softplusSlope", func(h *value) *value { return abs(decayMinusOne(h)) })
	c.function("reluSlope", "", func(h *value) *value { return ifLess(0, h, 1, h) })
	c.function("linearSlope", "", func(h *value) *value { return ifLess(math.Inf(-1), h, 1, h) })

	// For every activation, s″ = s′·(c0 + c1·h + c2·s′).
	c.assign("backward", "", func(k *kernel) *value {
		dh, ds, h, s := k.input("dh", block), k.input("ds", block), k.input("h", block), k.input("s", block)
		c0, c1, c2 := k.input("c0", scalar), k.input("c1", scalar), k.input("c2", scalar)
		return flush(mul(s, mulAdd(mulAdd(s, c2, mulAdd(h, c1, c0)), ds, dh)), leastGradient)
	})
	c.reduce("AddJacobianNorms", "adds Σⱼ s[i,j]²·norms[j] to dst[i]. Given a layer's slopes and the\nsquared norms of its units' weights, that is the squared norm of its Jacobian.", func(k *kernel) *value {
		s := k.input("s", block)
		return mul(mul(s, k.input("norms", perColumn)), s)
	})
	c.accumulate("AddJacobianGradient", "adds weights[i]·s[i,j]·norms[j] to dst[i,j]: the gradient of\n½·weights[i] times the squared Jacobian norm, with respect to the slopes.", block, func(k *kernel, old *value) *value {
		return mulAdd(mul(k.input("s", block), k.input("norms", perColumn)), k.input("weights", perRow), old)
	})
}

func (c *catalogue) losses() {
	loss := func(name, doc string, f func(y, target *value) (loss, gradient *value)) {
		c.define(name, doc, func(k *kernel) {
			losses, dst := k.param("losses", perRow), k.param("gradient", block)
			loss, gradient := f(k.input("y", block), k.input("target", block))
			k.sum(losses, loss)
			k.write(dst, flush(gradient, leastGradient))
		})
	}
	loss("SquaredError", "adds Σⱼ (y[i,j] − target[i,j])² to losses[i], and stores its gradient.", func(y, target *value) (loss, gradient *value) {
		d := sub(y, target)
		return mul(d, d), add(d, d)
	})
	loss("CrossEntropy", "adds to losses[i] the Bernoulli cross-entropy of row i, whose logits\nare y, and stores its gradient.", func(y, target *value) (loss, gradient *value) {
		e := decay(y)
		return sub(softplusFrom(y, e), mul(y, target)), sub(sigmoidFrom(y, e), target)
	})
}

func (c *catalogue) optimisers() {
	// gradient declares the parameters that make up g = scale·gradient + decay·w.
	gradient := func(k *kernel, w *value) *value {
		g, decay := k.input("gradient", block), k.input("decay", perColumn)
		return flush(mulAdd(decay, w, mul(g, k.input("scale", scalar))), leastGradient)
	}
	c.define("Momentum", "takes a step of gradient descent. With g = scale·gradient + decay[j]·w,\nit sets velocity = momentum·velocity + g, and subtracts rate·velocity from w.", func(k *kernel) {
		pw, pv := k.param("w", block), k.param("velocity", block)
		w := k.read(pw)
		g := gradient(k, w)
		v := flush(mulAdd(k.read(pv), k.input("momentum", scalar), g), leastMean)
		k.write(pv, v)
		k.write(pw, sub(w, mul(v, k.input("rate", scalar))))
	})
	c.define("Adam", "takes a step of Adam. With g = scale·gradient + decay[j]·w, it moves mean\ntowards g and square towards g² by the shares given, and subtracts\nrate·mean/(√square + epsilon) from w. The caller corrects for bias.", func(k *kernel) {
		pw, pm, pv := k.param("w", block), k.param("mean", block), k.param("square", block)
		w := k.read(pw)
		g := gradient(k, w)
		m, v := k.read(pm), k.read(pv)
		m = flush(mulAdd(sub(g, m), k.input("meanShare", scalar), m), leastMean)
		v = atLeast(mulAdd(sub(mul(g, g), v), k.input("squareShare", scalar), v), leastSquare)
		k.write(pm, m)
		k.write(pv, v)
		k.write(pw, sub(w, div(mul(m, k.input("rate", scalar)), add(sqrt(v), k.input("epsilon", scalar)))))
	})
}

func (c *catalogue) noise() {
	c.assign("Mask", "copies x to dst, but zeroes each element with probability p.", func(k *kernel) *value {
		x := k.input("x", block)
		return ifLess(uniform(randomBits(k)), k.input("p", scalar), 0, x)
	})
	c.assign("SaltAndPepper", "copies x to dst, but with probability p puts low[j] or high[j],\nwith even odds, in an element's place.", func(k *kernel) *value {
		x, low, high := k.input("x", block), k.input("low", perColumn), k.input("high", perColumn)
		u, p := uniform(randomBits(k)), k.input("p", scalar)
		return ifLess(u, p, ifLess(add(u, u), p, low, high), x)
	})
	c.assign("AddGaussian", "sets dst = x + sigma·ε, for standard normal ε. Its quantiles are\nright to 0.1%, and its tails end at 5.3.", func(k *kernel) *value {
		x := k.input("x", block)
		return mulAdd(gaussian(randomBits(k)), k.input("sigma", scalar), x)
	})
	c.assign("Signs", "fills dst with −1 and +1, with even odds.", func(k *kernel) *value {
		return or(and(randomBits(k), signBit), 1)
	})
}
