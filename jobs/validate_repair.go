package jobs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// newMistakes returns the updated job's mistakes that the edit itself has brought.
func newMistakes(old, updated Job) field.ErrorList {
	mistakes := Validate(updated)
	if len(mistakes) == 0 {
		return nil
	}
	shown := Validate(old)
	if len(shown) == 0 {
		return mistakes
	}

	// Validation stops at the first stage that finds something, so the old job may have had more.
	known := structuralMistakes(old)
	known = append(known, subtract(shown, known)...)
	all := structuralMistakes(updated)
	all = append(all, subtract(mistakes, all)...)
	repaired := subtract(known, all)
	fromPlugins := len(validateJob(updated)) == 0

	return slices.DeleteFunc(subtract(all, known), func(mistake *field.Error) bool {
		sameField := func(other *field.Error) bool { return other.Field == mistake.Field }
		if len(repaired) == 0 || slices.ContainsFunc(repaired, sameField) {
			return false
		}
		return fromPlugins || hiddenByDescription(old, updated, mistake)
	})
}

// hiddenByDescription reports whether the errors of the old job's description could have
// hidden a mistake: another of that kind, or one in a role that they left out.
func hiddenByDescription(old, updated Job, mistake *field.Error) bool {
	inAddedRole := func(role Role) bool {
		return old.Role(role.Name).Name == "" && strings.HasPrefix(mistake.Field, role.path().String())
	}
	return len(old.Errors) > 0 && (slices.Contains(updated.Errors, mistake) || slices.ContainsFunc(updated.Roles, inAddedRole))
}

// structuralMistakes runs every stage of validateJob, whatever the earlier ones find.
func structuralMistakes(job Job) field.ErrorList {
	errs := slices.Concat(job.Errors, validateSizes(job))
	if len(job.Roles) > maxRoles {
		return errs
	}
	job.Roles = slices.Clone(job.Roles)
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.Replicas < 0 || role.Span() > maxReplicas {
			role.Replicas = 1
		}
		errs = append(errs, validateRole(*role, job.Roles[:i])...)
		role.Template = cmp.Or(role.Template, &corev1.PodTemplateSpec{})
	}
	return slices.Concat(errs, validateNames(job), validatePolicy(job))
}

// listIndex finds the positions in a field's path, which shift when an earlier item is removed.
var listIndex = regexp.MustCompile(`\[\d+\]`)

// subtract returns the mistakes that are left when each of the others has cancelled one
// of the same type, field and value.
func subtract(mistakes, others field.ErrorList) field.ErrorList {
	key := func(mistake *field.Error) string {
		bare := field.Error{Type: mistake.Type, Field: listIndex.ReplaceAllString(mistake.Field, "[]"), BadValue: mistake.BadValue}
		return fmt.Sprint(&bare)
	}
	credit := map[string]int{}
	for _, other := range others {
		credit[key(other)]++
	}
	var left field.ErrorList
	for _, mistake := range mistakes {
		if k := key(mistake); credit[k] > 0 {
			credit[k]--
		} else {
			left = append(left, mistake)
		}
	}
	return left
}
