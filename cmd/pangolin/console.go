package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A console is all that a command knows of its process.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	now            func() time.Time

	stdoutIsTerminal, stderrIsTerminal bool

	barWidth int // of the progress bar that the cursor is on, or 0
}

func systemConsole() *console {
	return &console{
		stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, now: time.Now,
		stdoutIsTerminal: isTerminal(os.Stdout), stderrIsTerminal: isTerminal(os.Stderr),
	}
}

func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb"
}

// notef tells the user something on standard error.
func (c *console) notef(format string, args ...any) {
	c.showBar("")
	fmt.Fprintf(c.stderr, "pangolin: %s\n", printable(fmt.Sprintf(format, args...)))
}

// showBar replaces the progress bar with a line of ASCII. It uses no escape
// codes, which not every Windows console understands.
func (c *console) showBar(line string) {
	if line == "" && c.barWidth == 0 {
		return
	}
	fmt.Fprintf(c.stderr, "\r%-*s\r", c.barWidth, line)
	c.barWidth = len(line)
}

// printable spells out the characters in s that a terminal might act on.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

func printableAll(texts []string) []string {
	safe := make([]string, len(texts))
	for i, s := range texts {
		safe[i] = printable(s)
	}
	return safe
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// abridge lists the first of many names.
func abridge(names []string) string {
	const most = 40
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
