// Command dist builds the command for each platform, and packs it with its licences.
// One commit and one Go version always give the same bytes.
//
// Usage, from the module's root: go run ./internal/_dist DIR
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var platforms = []struct{ os, arch string }{
	{"linux", "amd64"}, {"linux", "arm64"}, {"linux", "arm"},
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"windows", "amd64"},
}

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./internal/_dist DIR")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error {
	scratch, err := os.MkdirTemp("", "pangolin-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	notices, err := readNotices()
	if err := cmp.Or(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	var sums []byte
	for _, p := range platforms {
		command, pack, extension := "pangolin", packTar, ".tar.gz"
		if p.os == "windows" {
			command, pack, extension = "pangolin.exe", packZip, ".zip"
		}
		program, err := build(filepath.Join(scratch, command), p.os, p.arch)
		if err != nil {
			return err
		}
		version, date, err := stamp(program)
		if err != nil {
			return err
		}
		var archive bytes.Buffer
		folder := fmt.Sprintf("pangolin_%s_%s_%s", version, p.os, p.arch)
		if err := pack(&archive, folder, date, append([]file{{command, 0o755, program}}, notices...)); err != nil {
			return err
		}
		path := filepath.Join(dir, folder+extension)
		if err := os.WriteFile(path, archive.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Println(path)
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), filepath.Base(path))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o666)
}

// readNotices covers all that is linked in. Go and golang.org/x/sys have one licence.
func readNotices() (files []file, err error) {
	sys, err := goCommand(nil, "list", "-f", "{{.Module.Dir}}", "golang.org/x/sys/cpu")
	if err != nil {
		return nil, err
	}
	for _, notice := range [][2]string{
		{"README.md", "README.md"},
		{"LICENSE", "LICENSE"},
		{"LICENSE-Go", filepath.Join(sys, "LICENSE")},
		{"MNIST.md", "cmd/pangolin/internal/digits/README.md"},
	} {
		data, err := os.ReadFile(notice[1])
		if err != nil {
			return nil, err
		}
		files = append(files, file{notice[0], 0o644, data})
	}
	return files, nil
}

func goCommand(env []string, args ...string) (string, error) {
	c := exec.Command("go", args...)
	c.Env, c.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := c.Output()
	return strings.TrimSpace(string(out)), err
}

// build asks for the oldest processors, whatever the environment says. ARMv6 is the first Raspberry Pi.
func build(path, goos, goarch string) ([]byte, error) {
	env := []string{"CGO_ENABLED=0", "GOOS=" + goos, "GOARCH=" + goarch, "GOAMD64=v1", "GOARM64=v8.0", "GOARM=6"}
	if _, err := goCommand(env, "build", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/pangolin"); err != nil {
		return nil, fmt.Errorf("%s/%s: %w", goos, goarch, err)
	}
	return os.ReadFile(path)
}

// stamp returns the version that Go gave the program, and its commit's date. Outside git there is neither.
func stamp(program []byte) (version string, date time.Time, err error) {
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return "", date, err
	}
	date = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // the earliest that zip holds
	for _, s := range info.Settings {
		if s.Key == "vcs.time" {
			date, err = time.Parse(time.RFC3339, s.Value)
		}
	}
	return strings.Trim(info.Main.Version, "()"), date, err
}

func packTar(w io.Writer, folder string, date time.Time, files []file) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: folder + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: date}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressed.Close())
}

func packZip(w io.Writer, folder string, date time.Time, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: date}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
