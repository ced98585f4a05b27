package dataset

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/io/images"
)

// maxDepth bounds the nesting of folders, which a link may make endless.
const maxDepth = 8

// A listing is the images in a folder and those below it.
type listing struct {
	files  []string // in order of their folders' names, and then their own
	others int      // files that are not images
}

func (l *listing) add(fsys fs.FS, dir string, above []fs.FileInfo) error {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX" {
			continue
		}
		if entry.Type().IsRegular() {
			l.addFile(name)
			continue
		}
		info, err := fs.Stat(fsys, name) // follows a link
		switch {
		case err != nil:
		case info.IsDir() && (len(above) == maxDepth || slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) })):
			err = fmt.Errorf("%w: %s is within itself, or more than %d folders deep", ErrLimit, name, maxDepth)
		case info.IsDir():
			err = l.add(fsys, name, append(above, info))
		case info.Mode().IsRegular():
			l.addFile(name)
		default:
			l.others++
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *listing) addFile(name string) {
	if slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(path.Ext(name))) {
		l.files = append(l.files, name)
	} else {
		l.others++
	}
}

// folderTable has a row for each image, and the name of its topmost folder as its label.
func folderTable(fsys fs.FS, opts Options) (*table, error) {
	var l listing
	if err := l.add(fsys, ".", nil); err != nil {
		return nil, err
	}
	if len(l.files) == 0 {
		return nil, fmt.Errorf("%w: the folder has no .png, .jpg or .jpeg files", ErrEmpty)
	}
	s := &imageSource{count: len(l.files)}
	s.name = func(i int) string { return l.files[i] }
	s.with = func(i int, use func(*images.Image) error) error {
		if err := withImage(fsys, l.files[i], use); err != nil {
			return fmt.Errorf("%s: %w", l.files[i], err)
		}
		return nil
	}
	if l.others > 0 {
		s.notes = append(s.notes, fmt.Sprintf("skipped files that are not .png, .jpg or .jpeg: %d", l.others))
	}
	t, err := s.table(opts)
	if err != nil {
		return nil, err
	}

	t.files = l.files
	var classes []string
	for _, name := range l.files {
		if class, _, found := strings.Cut(name, "/"); found {
			classes = append(classes, class)
		}
	}
	switch loose := len(l.files) - len(classes); {
	case loose == 0:
		t.labels, err = cleanLabels(classes, nil)
	case len(classes) > 0:
		s.notes = append(s.notes, fmt.Sprintf("took no labels from the subfolders, because of images outside them: %d", loose))
	}
	return t, err
}

func withImage(fsys fs.FS, name string, use func(*images.Image) error) error {
	f, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	im, err := images.Open(bufio.NewReader(f)) // or else each field of a PNG is a system call
	if err != nil {
		return err
	}
	return use(im)
}
