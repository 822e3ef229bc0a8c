package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/status"
)

// stepped is the result of Decide's second stage: the lifecycle's output, in terms of the job and its children.
type stepped struct {
	out lifecycle.Output
	// job has the status that goes with the output, but for what it says of Running and of waits.
	job Job
	// roles are the job's, with the indexes that a scale-down has chosen.
	roles []Role
	// children are as the lifecycle has understood them.
	children []Child
	// unsettled are the members whose child is not calm, or not of its index's attempt. A settled job has none.
	unsettled []member
	// inPlay counts the members that are.
	inPlay int
	// damage is why the stored status cannot be trusted, or nil.
	damage error
	// followsSpec is set if the job is valid and unfinished, and suspended if its children are to be stopped.
	followsSpec, suspended bool
	now                    time.Time
}

// A member is an index that has a child.
type member struct {
	lifecycle.Member
	child *Child
}

// step has the lifecycle decide. Its error is an override's bad verdict.
func step(seen *reading) (*stepped, error) {
	var badVerdict error
	spec, state := seen.spec, seen.state
	spec.Overrides = overridesOf(seen, func(err error) { badVerdict = cmp.Or(badVerdict, err) })
	if seen.kindChange != nil {
		// The status cannot say which children are current, so every one is a stray.
		spec.Roles = nil
		state.Roles = nil
	}

	out := lifecycle.Output{State: seen.state}
	var damage error
	if seen.kindChange == nil || state.Finished() {
		out, damage = lifecycle.Step(spec, state, seen.replicas, seen.snapshot.Now)
	}
	var part *lifecycle.DamageError
	if errors.As(damage, &part) {
		damage = describeDamage(part)
	} else if damage != nil {
		return nil, damage
	}

	next := viewed(seen, out.View)
	next.out = out
	next.damage = cmp.Or(seen.kindChange, damage)
	next.followsSpec = seen.followsSpec() && damage == nil && !out.State.Finished()
	next.suspended = next.damage == nil && seen.job.Policy.Suspend && out.State.Phase == status.Suspended
	next.job.Status = statusAfter(seen, next)
	return next, badVerdict
}

// describeDamage names the damaged part by its path in a status.
func describeDamage(part *lifecycle.DamageError) error {
	if part.Role == "" {
		return errors.New("status: " + part.Problem)
	}
	return fmt.Errorf("status.replicaStatuses[%s]: %s", part.Role, part.Problem)
}

// viewed fills in what a view tells of the children. The job has its stored status.
func viewed(seen *reading, view lifecycle.View) *stepped {
	next := &stepped{out: lifecycle.Output{View: view}, job: seen.job, roles: slices.Clone(seen.job.Roles), children: seen.children, now: seen.snapshot.Now}
	for i := range next.roles {
		if role := &next.roles[i]; role.Indexes == nil && seen.job.Overrides.ScaleDown != nil {
			role.Indexes = view.Chosen(role.Name)
		}
	}

	// The lifecycle returns the very list that it was given, unless it has understood some replica differently.
	revised := len(view.Replicas) > 0 && &view.Replicas[0] != &seen.replicas[0]
	if revised {
		next.children = make([]Child, len(seen.children))
		for i := range next.children {
			next.children[i] = seen.children[i].as(&view.Replicas[i])
		}
	}
	next.inPlay = view.InPlay()
	if next.inPlay == len(next.children) && !revised && !slices.Contains(seen.calm, false) {
		return next
	}
	for m := range view.Members() {
		if m.Position < 0 {
			continue
		}
		if !m.InPlay() || !seen.calm[m.Position] || (revised && !next.children[m.Position].isCalm()) {
			next.unsettled = append(next.unsettled, member{m, &next.children[m.Position]})
		}
	}
	return next
}

// members yields the members that are in play.
func (s *stepped) members() iter.Seq[member] {
	return func(yield func(member) bool) {
		for m := range s.out.Members() {
			if m.InPlay() && !yield(member{m, &s.children[m.Position]}) {
				return
			}
		}
	}
}

// everyUnsettled lists the unsettled members' children, after the strays in order of name.
func (s *stepped) everyUnsettled() []*Child {
	var children []*Child
	for _, stray := range s.out.Strays {
		children = append(children, &s.children[stray.Position])
	}
	slices.SortFunc(children, func(a, b *Child) int { return strings.Compare(a.name(), b.name()) })
	for _, m := range s.unsettled {
		children = append(children, m.child)
	}
	return children
}

// isUnfinished reports whether the member is wanted, and its child has work left.
func (m member) isUnfinished() bool { return m.Wanted && m.Standing == lifecycle.Current }

// isStarting reports whether its child has yet to be ready.
func (m member) isStarting() bool {
	return m.isUnfinished() && !m.Spare && (!m.child.Ready || m.child.Deleting)
}

// mayStart reports whether roles may take their turn, and the job become Running.
func (s *stepped) mayStart() bool { return s.followsSpec && !s.job.Policy.Suspend }

// firstWaitingChild quotes the first child that something keeps from running, if there is one.
func (s *stepped) firstWaitingChild(events []corev1.Event) string {
	var slow string
	for _, m := range s.unsettled {
		switch {
		case !m.InPlay() || m.Spare:
		case m.child.Waiting != "" && !m.child.Suspended:
			return m.child.nameAndNode() + ": " + whyWaiting(s.job.Policy, m.child)
		case slow == "":
			if why, _ := slowStartOf(m.child, s.now, events); why != "" {
				slow = m.child.nameAndNode() + ": " + why
			}
		}
	}
	return slow
}
