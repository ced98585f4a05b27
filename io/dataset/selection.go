package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// A selection is the columns of a table that Options ask for.
type selection struct {
	directory        // of the table's columns; one without a name goes by its number
	taken     []bool // by column: it is the labels, dropped, or already kept
	columns   []int  // those of X, in order
	label     int    // -1 if no column holds labels
	carried   []carriedColumn
	notes     []string
}

// A carriedColumn is returned as text. It is one of the table's own, unless it has cells.
type carriedColumn struct {
	textColumn
	column int
}

func selectColumns(t *table, opts Options) (*selection, error) {
	names := slices.Clone(t.names)
	for j := range names {
		names[j] = cmp.Or(names[j], strconv.Itoa(j))
	}
	// A first column without a name is the row index that pandas and R write.
	// It must not go by "0", which is pandas' name for the column after it.
	hasIndex := len(names) > 1 && t.names[0] == ""
	if hasIndex {
		names[0] = ""
	}
	s := &selection{directory: newDirectory(names), taken: make([]bool, t.width), label: -1}

	if opts.Label != "" && t.labels == nil {
		var err error
		if s.label, err = s.resolveOne(opts.Label, "label"); err != nil {
			return nil, err
		}
		s.taken[s.label] = true
	}
	carried, err := s.carry(t, opts.Carry)
	if err != nil {
		return nil, err
	}
	for _, ref := range opts.Drop {
		found, err := s.resolve(ref)
		if err != nil {
			return nil, err
		}
		s.take(found)
	}
	if names != nil && len(opts.Keep) > 0 {
		return s, s.keep(opts.Keep)
	}
	if hasIndex && !s.taken[0] {
		s.taken[0] = true
		if !slices.Contains(carried, 0) {
			s.notes = append(s.notes, "left out the first column, which has no name, as a row index")
		}
	}
	want := cmp.Or(opts.Width, len(opts.Keep))
	for _, ref := range opts.Optional {
		if found, err := s.resolve(ref); err == nil && s.left() > want {
			s.take(found)
		}
	}
	if s.left() > want {
		s.take(carried)
	}
	s.columns = s.rest()
	return s, nil
}

// carry notes what is to be returned as text, and returns the table's own columns among it.
func (s *selection) carry(t *table, refs []string) (columns []int, err error) {
	for _, ref := range refs {
		c := carriedColumn{textColumn: t.lists[ref]}
		if c.cells == nil {
			if c.column, err = s.resolveOne(ref, "carry"); err != nil {
				return nil, err
			}
			c.name, columns = s.ref(c.column), append(columns, c.column)
		}
		s.carried = append(s.carried, c)
	}
	return columns, nil
}

// resolve returns the columns that a name or number stands for.
func (s *selection) resolve(ref string) ([]int, error) {
	if found := s.find(ref); found != nil {
		return found, nil
	}
	width := len(s.taken)
	switch j, err := strconv.Atoi(ref); {
	case err == nil && -width <= j && j < width:
		return []int{(j + width) % width}, nil
	case err == nil:
		return nil, fmt.Errorf("%w: %d; they run from 0 to %d", ErrColumn, j, width-1)
	case s.names == nil:
		return nil, fmt.Errorf("%w: %q; the file names none, so give a number from 0, or set the header option", ErrColumn, ref)
	}
	return nil, s.errAbsent(ref)
}

// resolveOne is resolve for an option that takes a single column.
func (s *selection) resolveOne(ref, option string) (int, error) {
	found, err := s.resolve(ref)
	if err != nil {
		return 0, err
	}
	if len(found) > 1 {
		return 0, fmt.Errorf("%w: columns %v are all named %q; give the %s option a number", ErrAmbiguous, found, ref, option)
	}
	return found[0], nil
}

func (s *selection) take(columns []int) {
	for _, j := range columns {
		s.taken[j] = true
	}
}

// keep selects columns by name. Those that share a name are taken in order.
func (s *selection) keep(names []string) error {
	for _, name := range names {
		found := s.find(name)
		if found == nil {
			return s.errAbsent(name)
		}
		i := slices.IndexFunc(found, func(j int) bool { return !s.taken[j] })
		if i < 0 {
			return fmt.Errorf("%w: %q is needed, but is dropped, holds the labels or is used already", ErrColumn, name)
		}
		s.taken[found[i]] = true
		s.columns = append(s.columns, found[i])
	}
	for _, name := range names {
		if found := s.find(name); slices.ContainsFunc(found, func(j int) bool { return !s.taken[j] }) {
			return fmt.Errorf("%w: columns %v are all named %q; give the drop option the numbers of those not meant", ErrAmbiguous, found, name)
		}
	}
	return nil
}

// left counts the columns that are not taken.
func (s *selection) left() (n int) {
	for _, taken := range s.taken {
		if !taken {
			n++
		}
	}
	return n
}

// rest lists them.
func (s *selection) rest() []int {
	columns := make([]int, 0, s.left())
	for j, taken := range s.taken {
		if !taken {
			columns = append(columns, j)
		}
	}
	return columns
}

// ref returns the name by which resolve finds a column again.
func (s *selection) ref(column int) string {
	if s.names == nil || s.names[column] == "" {
		return strconv.Itoa(column)
	}
	return s.names[column]
}

// describe names a column in a message.
func (s *selection) describe(column int) string {
	if s.names == nil {
		return fmt.Sprintf("column %d", column)
	}
	return fmt.Sprintf("column %.60q", s.ref(column))
}

// keptNames returns the names of X's columns, if they have any.
func (s *selection) keptNames() (names []string) {
	if s.names != nil {
		for _, j := range s.columns {
			names = append(names, s.names[j])
		}
	}
	return names
}
