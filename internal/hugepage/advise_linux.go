package hugepage

import "syscall"

// advise is only a hint. A large buffer starts on one of Go's own 8 KiB pages;
// a kernel with larger ones, or none that are huge, may refuse.
func advise(b []byte) { _ = syscall.Madvise(b, syscall.MADV_HUGEPAGE) }
