// Package names compares the names of roles, which users write in any letter case.
package names

import (
	"slices"
	"strings"
)

// Selects reports whether a list of role names has the role. An empty list selects every role.
func Selects(list []string, role string) bool {
	return len(list) == 0 || slices.ContainsFunc(list, func(name string) bool { return strings.EqualFold(name, role) })
}
