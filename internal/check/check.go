package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// OneOf wants a value to be among those allowed.
func OneOf[T ~string](path *field.Path, value T, allowed ...T) field.ErrorList {
	if slices.Contains(allowed, value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, string(value), allowed)}
}

// UnsetOrOneOf is OneOf for an optional field.
func UnsetOrOneOf[T ~string](path *field.Path, value T, allowed ...T) field.ErrorList {
	if value == "" {
		return nil
	}
	return OneOf(path, value, allowed...)
}

// AtLeast wants a number to be unset or at least least.
func AtLeast[T int32 | int64](path *field.Path, value *T, least T) field.ErrorList {
	if value == nil || *value >= least {
		return nil
	}
	return field.ErrorList{field.Invalid(path, *value, fmt.Sprintf("must be at least %d", least))}
}

// Form wants a value to pass one of apimachinery's checks of a name's form.
func Form(path *field.Path, value string, form func(string) []string) field.ErrorList {
	if problems := form(value); len(problems) > 0 {
		return field.ErrorList{field.Invalid(path, value, problems[0])}
	}
	return nil
}

// Sorted orders errors that came from walking a map, so that they read the same on every pass.
func Sorted(errs field.ErrorList) field.ErrorList {
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

// LabelPrefix checks what goes before the slash in a job's label keys, if it is set.
func LabelPrefix(prefix string) field.ErrorList {
	if prefix == "" || len(validation.IsDNS1123Subdomain(prefix)) == 0 {
		return nil
	}
	return field.ErrorList{field.Invalid(field.NewPath("Job", "LabelPrefix"), prefix, `must be a domain such as "example.com", with no slash`)}
}

// Command refuses a command that names no program, or that is too long to go into a variable.
func Command(words []string) error {
	const longest = 16 << 10
	switch {
	case len(words) == 0 || words[0] == "":
		return errors.New("must begin with a program")
	case len(strings.Join(words, " ")) > longest:
		return errors.New("may take 16 KiB: move a long script into the image or a ConfigMap")
	}
	return nil
}
