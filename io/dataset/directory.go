package dataset

import (
	"fmt"
	"strings"
)

// A directory finds columns, or an archive's arrays, by name. An exact match
// beats one that differs in case or spacing.
type directory struct {
	names        []string
	exact, loose map[string][]int
}

func newDirectory(names []string) directory {
	d := directory{names, map[string][]int{}, map[string][]int{}}
	for i, name := range names {
		d.exact[name] = append(d.exact[name], i)
		d.loose[fold(name)] = append(d.loose[fold(name)], i)
	}
	return d
}

func fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

// find returns the positions of the best matches for name.
func (d directory) find(name string) []int {
	if found := d.exact[name]; found != nil {
		return found
	}
	return d.loose[fold(name)]
}

// name returns the directory's own spelling of a name that it holds just once.
func (d directory) name(name string) (string, bool) {
	if found := d.find(name); len(found) == 1 {
		return d.names[found[0]], true
	}
	return "", false
}

func (d directory) errAbsent(name string) error {
	return fmt.Errorf("%w: %q is not among %s", ErrColumn, name, d)
}

// String lists the first few names.
func (d directory) String() string {
	const shown = 12
	if len(d.names) <= shown {
		return fmt.Sprintf("%.40q", d.names)
	}
	return fmt.Sprintf("%.40q and %d more", d.names[:shown], len(d.names)-shown)
}
