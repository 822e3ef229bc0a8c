package lifecycle

import "strings"

// startRoles starts every role whose turn has come.
func (j *job) startRoles() {
	// A role whose indexes have all been taken away, as by a queue, waits for its turn again.
	for i := range j.roles {
		if role := &j.roles[i]; role.Replicas > 0 && role.size() == 0 {
			role.started = false
		}
	}
	// Starting a role that has no replicas can bring the turn of the next.
	for again := true; again; {
		again = false
		for role := range j.roles {
			if !j.roles[role].started && j.unmetDependency(role) == nil {
				j.roles[role].started = true
				again = true
			}
		}
	}
}

// startInheritedRoles starts the roles whose replicas were there before the job had a state of ours.
func (j *job) startInheritedRoles() {
	if !j.spec.Inherited && j.stored.Phase != "" {
		return
	}
	for at, s := range j.all() {
		if s.wanted && s.isCurrent() && !s.shows.suspended {
			j.roles[at.role].started = true
		}
	}
}

// unmetDependency returns the first that a role still waits for, or nil.
func (j *job) unmetDependency(role int) *Dependency {
	for i, dependency := range j.spec.StartOrder {
		if strings.EqualFold(dependency.Role, j.roles[role].Name) && !j.isMet(dependency) {
			return &j.spec.StartOrder[i]
		}
	}
	return nil
}

func (j *job) isMet(dependency Dependency) bool {
	after := j.find(dependency.After)
	switch {
	case after < 0:
		return true
	case j.roles[after].Replicas == 0 && j.roles[after].size() == 0:
		// A role that is left out passes its own wait on.
		return j.roles[after].started
	case dependency.UntilComplete:
		return j.progressOf(after).Complete()
	}
	return j.progressOf(after).Running()
}
