// Package layers holds no code. Its tests keep the module's structure: imports
// point downward, and users inherit one dependency and no cgo.
package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module     = "github.com/pangolin-ml/pangolin"
	dependency = "golang.org/x/sys"
)

// layers lists the packages from the top down. A package may import those of
// lower layers. A name covers the folders under it, and "." is the root package.
var layers = [][]string{
	{"cmd", "examples", "fuzz"},
	{".", "plot"},
	{"mtc", "anomaly"},
	{"ae", "parzen", "tangentdist", "energy"},
	{"internal/landmark"},
	{"internal/atlas", "internal/kmeans"},
	{"knn", "internal/brute", "internal/nn", "internal/training"},
	{"internal/enum", "internal/modelfile"},
	{"io", "internal/check", "internal/pick", "internal/surface"},
	{"mat"},
	{"asm", "internal/atomicfile", "internal/hugepage", "internal/ints", "internal/natural", "internal/par", "internal/scratch", "internal/sharedtest"},
}

var root = os.DirFS("../..")

// place returns the layer of the package in dir, and the name that covers it.
func place(dir string) (layer int, name string, ok bool) {
	for layer, names := range layers {
		for _, name := range names {
			if dir == name || strings.HasPrefix(dir, name+"/") {
				return layer, name, true
			}
		}
	}
	return 0, "", false
}

// imports maps each of the module's source files, tests aside, to its imports.
// It ignores build constraints, so that every platform's files count.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	files := map[string][]string{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && outsideModule(name):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		files[name] = nil
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked the literal
			files[name] = append(files[name], imported)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// outsideModule reports whether the pattern ./... passes over dir.
func outsideModule(dir string) bool {
	_, err := fs.Stat(root, path.Join(dir, "go.mod"))
	name := path.Base(dir)
	return err == nil || name == "testdata" || name[0] == '.' || name[0] == '_'
}

func TestImportsPointDownward(t *testing.T) {
	for file, imported := range imports(t) {
		layer, name, ok := place(path.Dir(file))
		if !ok {
			t.Errorf("%s is in no layer: add its package to the table in internal/layers", file)
			continue
		}
		for _, target := range imported {
			dir, ours := strings.CutPrefix(target+"/", module+"/")
			if !ours {
				continue
			}
			targetLayer, targetName, ok := place(path.Clean(dir))
			if ok && targetName != name && targetLayer <= layer {
				t.Errorf("%s imports %s, which is not below it", file, target)
			}
		}
	}
}

func TestNoCgo(t *testing.T) {
	for file, imported := range imports(t) {
		if slices.Contains(imported, "C") {
			t.Errorf("%s uses cgo", file)
		}
	}
}

func TestOneDependency(t *testing.T) {
	text, err := fs.ReadFile(root, "go.mod")
	if err != nil {
		t.Fatal(err)
	}
	var required []string
	for line := range strings.Lines(string(text)) {
		// In a block or out of one, a requirement is a path and then a version.
		fields := strings.Fields(strings.TrimPrefix(line, "require"))
		if len(fields) >= 2 && strings.HasPrefix(fields[1], "v") && strings.Contains(fields[0], ".") {
			required = append(required, fields[0])
		}
	}
	if !slices.Equal(required, []string{dependency}) {
		t.Errorf("go.mod requires %v, want %s alone", required, dependency)
	}
}
