package lifecycle

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/jobs/policy"
)

// check finds the mistakes that would make a step meaningless.
func (s *Spec) check() error {
	errs := []error{s.checkSizes()}
	if len(s.Roles) == 0 {
		errs = append(errs, errors.New("the spec has no Roles: add at least one"))
	}
	for i, role := range s.Roles {
		if role.Name == "" || s.position(role.Name) != i {
			errs = append(errs, fmt.Errorf("Roles[%d].Name: %q must not be empty, nor another role's in any letter case", i, role.Name))
		}
	}
	for i, role := range s.Roles {
		if known := []policy.RestartPolicy{"", policy.RestartNever, policy.RestartOnFailure, policy.RestartAlways, policy.RestartExitCode}; !slices.Contains(known, role.RestartPolicy) {
			errs = append(errs, fmt.Errorf("Roles[%d].RestartPolicy: %q must be one of %q", i, role.RestartPolicy, known[1:]))
		}
	}
	for i, role := range s.Roles {
		switch {
		case role.Spares == 0:
		case role.Spares < 0 || role.Spares >= role.Replicas:
			errs = append(errs, fmt.Errorf("Roles[%d].Spares: they must not be negative, and must be fewer than Replicas, which include them", i))
		case role.MinReplicas != 0 || !s.RestartInPlace:
			errs = append(errs, fmt.Errorf("Roles[%d].Spares: they need RestartInPlace, and cannot go with MinReplicas", i))
		}
	}
	for i, dependency := range s.StartOrder {
		if after := s.position(dependency.After); dependency.UntilComplete && after >= 0 && s.Roles[after].LongRunning {
			errs = append(errs, fmt.Errorf("StartOrder[%d]: %s is long-running and never completes: unset UntilComplete", i, dependency.After))
		}
		if s.waitsFor(dependency.After, dependency.Role, sets.New[string]()) {
			errs = append(errs, fmt.Errorf("StartOrder[%d]: %s would wait for itself", i, dependency.Role))
		}
	}
	// The patterns are compiled, and so checked, only once there is an incident.
	rules := slices.Clone(s.FailureRules)
	for i := range rules {
		rules[i].MessagePatterns = nil
	}
	_, err := policy.Compile(rules, "")
	errs = append(errs, err, s.checkRoleNames(), s.checkValues())
	if s.RestartInPlace && s.OverlapAttempts {
		errs = append(errs, errors.New("OverlapAttempts: RestartInPlace always waits for the old processes, so set only one of them"))
	}
	return errors.Join(errs...)
}

// checkRoleNames refuses a dependency or a rule that names no role, which would hold at once or never.
func (s *Spec) checkRoleNames() error {
	var errs []error
	check := func(list string, i int, names ...string) {
		for _, name := range names {
			if s.position(name) < 0 {
				errs = append(errs, fmt.Errorf("%s[%d]: there is no role %q: add it to Roles, with no replicas if need be", list, i, name))
			}
		}
	}
	for i, dependency := range s.StartOrder {
		check("StartOrder", i, dependency.Role, dependency.After)
	}
	for i, rule := range s.FailureRules {
		check("FailureRules", i, rule.Roles...)
	}
	for i, rule := range s.SuccessRules {
		check("SuccessRules", i, rule.Roles...)
	}
	return errors.Join(errs...)
}

func (s *Spec) checkSizes() error {
	var total int64
	for i := range s.Roles {
		role := &s.Roles[i]
		if role.Replicas < 0 || role.MinReplicas < 0 {
			return fmt.Errorf("the Replicas and MinReplicas of Roles[%d] must not be negative", i)
		}
		if len(role.Indexes) > 0 && (role.Indexes[0] < 0 || role.Indexes[len(role.Indexes)-1] >= indexset.Limit || !slices.IsSorted(role.Indexes)) {
			return fmt.Errorf("Roles[%d].Indexes: they must ascend from 0 and stay below %d", i, indexset.Limit)
		}
		if total += int64(role.span()); total > indexset.Limit {
			return fmt.Errorf("Roles[%d].Replicas: a job may have at most %d replicas in all", i, indexset.Limit)
		}
	}
	return nil
}

// position finds a role by its name in any letter case, or returns -1.
func (s *Spec) position(name string) int {
	return slices.IndexFunc(s.Roles, func(role Role) bool { return strings.EqualFold(role.Name, name) })
}

// waitsFor reports whether a role is the other, or waits for it through any number of dependencies.
func (s *Spec) waitsFor(role, other string, visited sets.Set[string]) bool {
	if strings.EqualFold(role, other) {
		return true
	}
	if visited.Has(role) {
		return false
	}
	visited.Insert(role)
	return slices.ContainsFunc(s.StartOrder, func(d Dependency) bool {
		return strings.EqualFold(d.Role, role) && s.waitsFor(d.After, other, visited)
	})
}

// checkStrays refuses a replica whose role has been left out, for which another would be made at every step.
func checkStrays(strays []Member) error {
	for _, stray := range strays {
		if stray.Role == "" && !stray.Replica.Damaged {
			return fmt.Errorf("replica %d (%s) has no Role: set it, or set Damaged if it cannot be read", stray.Position, stray.Replica.ID)
		}
	}
	return nil
}

func (s *Spec) checkValues() error {
	var errs []error
	numbers := map[string]int64{
		"ActiveDeadlineSeconds":  ptr.Deref(s.ActiveDeadlineSeconds, 0),
		"Hold":                   int64(s.Hold),
		"Limits.Disruptions":     int64(ptr.Deref(s.Limits.Disruptions, 0)),
		"Limits.Failures":        int64(ptr.Deref(s.Limits.Failures, 0)),
		"StartupDeadlineSeconds": ptr.Deref(s.StartupDeadlineSeconds, 0),
	}
	for _, name := range slices.Sorted(maps.Keys(numbers)) {
		if numbers[name] < 0 {
			errs = append(errs, fmt.Errorf("%s: it must not be negative", name))
		}
	}
	if known := []policy.CleanPodPolicy{"", policy.CleanNone, policy.CleanRunning, policy.CleanAll}; !slices.Contains(known, s.CleanPodPolicy) {
		errs = append(errs, fmt.Errorf("CleanPodPolicy: %q must be one of %q", s.CleanPodPolicy, known[1:]))
	}
	if _, err := policy.Compile(nil, s.OnFailure); err != nil {
		errs = append(errs, fmt.Errorf("OnFailure: %w", err))
	}
	return errors.Join(errs...)
}
