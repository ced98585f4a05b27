// Package machine describes the computer that a figure was measured on.
package machine

import (
	"os"
	"regexp"
	"runtime"
	"syscall"
	"time"
)

// Processor returns the processor's name, or failing that its architecture's.
func Processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if match := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}

// ProcessorTime returns the time that this process's threads have spent running.
func ProcessorTime() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
