package check

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// SelectsRole reports whether a list of role names has the role. An empty list selects every role.
func SelectsRole(list []string, role string) bool {
	return len(list) == 0 || slices.ContainsFunc(list, func(name string) bool { return strings.EqualFold(name, role) })
}

// IsMiscased reports whether a path ends in a map key that is a role's name in another letter case.
func IsMiscased(path *field.Path, role string) bool {
	if path == nil {
		return false
	}
	text, key := path.String(), "["+role+"]"
	return !strings.HasSuffix(text, key) && strings.HasSuffix(strings.ToLower(text), strings.ToLower(key))
}
