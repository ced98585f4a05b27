package scratch

// Resize returns a slice of length n that keeps what s held, even past its length,
// so that elements with buffers of their own keep those too.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(s[:cap(s)], make([]T, n-cap(s))...)
	}
	return s[:n]
}
