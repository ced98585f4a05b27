package mat

// Let W be A or Aᵀ, whichever is wider. If the rows of P are the eigenvectors of
// WWᵀ, those of PW are σᵢvᵢ. Squaring blurs the values far under the greatest, so
// only those within a factor of 16 of it are accepted, and the step is repeated on
// the remaining rows of PW, at their own scale. Nearly all the work is products.

import (
	"math"

	"github.com/pangolin-ml/pangolin/asm"
)

// TruncatedSVD returns the k greatest singular values s of a, in falling order, so
// that u·diag(s)·vt is the nearest matrix of rank k. The columns of u and the rows of
// vt are orthonormal whatever a's rank, and vt has the signs of Orient. Values are
// right to about a millionth of the greatest.
func TruncatedSVD(a Matrix, k int) (u Matrix, s []float32, vt Matrix, err error) {
	checkCount(k, a)
	u, s, vt = New(a.Rows, k), make([]float32, k), New(k, a.Cols)
	ut := New(k, a.Rows)
	if err := new(Factoriser).SVD(ut, s, vt, a); err != nil {
		return Matrix{}, nil, Matrix{}, err
	}
	Transpose(u, ut)
	return u, s, vt, nil
}

type svdBuffers struct {
	w, p       Matrix
	gram, turn Matrix
}

const (
	// acceptedShare is the least eigenvalue accepted, as a share of the step's greatest.
	acceptedShare = 1. / 256
	// Rows with less than noiseShare of the first eigenvalue are rounding error.
	noiseShare = 0x1p-46
	// A Gram matrix is summed in stretches of gramDepth, so that its error does not grow with the width.
	gramDepth = 2048
)

// ReserveSVD grows f's buffers for the SVD of any matrix of at most rows×cols, on
// one worker. It serves callers whose sizes depend on their data.
func (f *Factoriser) ReserveSVD(rows, cols int) {
	m, n := min(rows, cols), max(rows, cols)
	f.svd.w.Resize(m, n)
	f.svd.p.Resize(m, m)
	f.svd.gram.Resize(m, m)
	f.svd.turn.Resize(m, m)
	f.update.Resize(m, n)
	f.overlap.Resize(blockRows, m)
	grow(&f.dots, m)
	grow(&f.vector, n)
	f.eigen.reserve(m)
	f.eigen.reserveStrips(1, m)
	if len(f.job.packs) == 0 {
		f.job.packs = make([]Matrix, 1)
	}
	f.job.packs[0].Resize(min(n, blocks().depth), blocks().panels*asm.PanelWidth())
}

// SVD computes len(s) singular triplets, as TruncatedSVD does, but with the left
// vectors as the rows of ut. If ut has no rows, they are left out.
func (f *Factoriser) SVD(ut Matrix, s []float32, vt, a Matrix) error {
	k := len(s)
	checkCount(k, a)
	checkShape("vt", vt, k, a.Cols)
	if ut.Rows > 0 {
		checkShape("ut", ut, k, a.Rows)
	}
	if k == 0 {
		return nil
	}
	f.ReserveSVD(a.Rows, a.Cols)
	w, short, long := f.svd.w, ut, vt
	if a.Rows <= a.Cols {
		Copy(w, a)
	} else {
		Transpose(w, a)
		short, long = vt, ut
	}
	unit := balance(RowVector(w.Data))
	if math.IsNaN(unit) {
		return ErrNotFinite
	}
	if err := f.separate(k); err != nil {
		return err
	}
	value := math.Inf(1)
	for i := range s {
		value = min(value, unit*math.Sqrt(float64(dot(w.Row(i), w.Row(i)))))
		if err := narrow(&s[i], value); err != nil {
			return err
		}
	}
	if short.Rows > 0 {
		Copy(short, f.svd.p.Slice(0, k))
	}
	if long.Rows > 0 {
		Copy(long, w.Slice(0, k))
		f.Complete(long, 0)
	}
	for i := range k {
		if leansNegative(vt.Row(i)) {
			scale(vt.Row(i), -1)
			if ut.Rows > 0 {
				scale(ut.Row(i), -1)
			}
		}
	}
	return nil
}

// separate finds the first k rows of P, and puts those of PW in W's place.
func (f *Factoriser) separate(k int) error {
	b, e, m := &f.svd, &f.eigen, f.svd.w.Rows
	var noise float64
	for done := 0; done < k; {
		rest := b.w.Slice(done, m)
		f.gram(&b.gram, rest)
		if err := e.decompose(b.gram); err != nil {
			return err
		}
		if done == 0 {
			noise = noiseShare * e.value(0)
		}
		accepted := 1
		for done+accepted < k && (e.value(0) <= noise || e.value(accepted) >= acceptedShare*e.value(0)) {
			accepted++
		}
		if done+accepted == k {
			b.turn.Resize(accepted, rest.Rows)
		} else {
			b.turn.Resize(rest.Rows, rest.Rows)
		}
		f.eigenvectors(b.turn)
		f.turn(rest, b.turn)
		if done == 0 {
			Copy(b.p.Slice(0, b.turn.Rows), b.turn)
		} else {
			f.turn(b.p.Slice(done, m), b.turn)
		}
		done += accepted
	}
	return nil
}

// gram sets dst = a·aᵀ.
func (f *Factoriser) gram(dst *Matrix, a Matrix) {
	dst.Resize(a.Rows, a.Rows)
	f.update.Resize(a.Rows, a.Rows)
	for lo := 0; lo < a.Cols; lo += gramDepth {
		part := a.columns(lo, min(lo+gramDepth, a.Cols))
		if lo == 0 {
			f.MulNT(*dst, part, part)
			continue
		}
		f.MulNT(f.update, part, part)
		asm.Combine(dst.Block(), 1, dst.Block(), 1, f.update.Block())
	}
}

// turn replaces the leading rows of a by those of by·a.
func (f *Factoriser) turn(a, by Matrix) {
	f.update.Resize(by.Rows, a.Cols)
	f.Mul(f.update, by, a)
	Copy(a.Slice(0, by.Rows), f.update)
}
