// Package enum gives settings their names in text, for flags and model files.
package enum

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pangolin-ml/pangolin/internal/check"
)

// Names lists the names of a setting's values 0, 1, 2 and so on.
type Names[T ~int] struct {
	Setting string
	Values  []string
}

// Check returns an error unless v has a name.
func (n Names[T]) Check(v T) error {
	if v < 0 || int(v) >= len(n.Values) {
		return fmt.Errorf("%w: there is no %s %d", check.ErrConfig, n.Setting, int(v))
	}
	return nil
}

// String returns v's name.
func (n Names[T]) String(v T) string {
	if n.Check(v) != nil {
		return fmt.Sprintf("%s(%d)", n.Setting, int(v))
	}
	return n.Values[v]
}

// Marshal returns v's name, or an error if it has none.
func (n Names[T]) Marshal(v T) ([]byte, error) { return []byte(n.String(v)), n.Check(v) }

// Unmarshal sets v to the value named by text, in any letter case.
func (n Names[T]) Unmarshal(v *T, text []byte) error {
	i := slices.Index(n.Values, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%w: %s %q is not one of %s", check.ErrConfig, n.Setting, text, strings.Join(n.Values, ", "))
	}
	*v = T(i)
	return nil
}
