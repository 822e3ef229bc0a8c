package lifecycle

import (
	"slices"
	"strings"
	"time"

	"github.com/jobkit/jobkit/internal/limits"
)

// listWork says what the advanced state needs done, what it waits for, and when the next step is due.
func (j *job) listWork(out *Output) {
	may := j.mode.may()
	if j.mode == modeFinished {
		j.listCleanUp(out)
		return
	}
	suspended := j.isSuspended()
	backoffListed := false
	for at, s := range j.all() {
		if s.stage == created && !suspended && s.isValid() && !s.shows.suspended {
			continue // as nearly every slot is
		}
		j.listStop(out, at, suspended)
		j.listWaits(out, at)
		if s.notBefore == 0 {
			continue
		}
		if s.wanted && !backoffListed {
			out.Waits = append(out.Waits, j.waitAt(at, Backoff))
			backoffListed = true
		}
		if may.start {
			out.After = limits.Sooner(out.After, s.backoffEnd().Sub(j.now))
		}
	}
	for _, stray := range j.strays {
		// A stray has no index to retire, but holds resources like any other replica.
		if (stray.Standing == Duplicate && may.followSpec) || (suspended && !j.spec.allSuspendInPlace()) {
			out.delete(stray)
		}
	}
	if may.followSpec {
		j.listLaunches(out, suspended)
		j.listTurns(out)
		out.After = limits.Sooner(out.After, j.rollCallWait)
	}
	_, untilDeadline := j.activeDeadline()
	_, untilStartupDeadline := j.startupDeadline()
	for _, wait := range [...]time.Duration{untilDeadline, untilStartupDeadline, j.holdLeft()} {
		out.After = limits.Sooner(out.After, wait)
	}
}

func (o *Output) delete(member Member) {
	if !member.Replica.Deleting && !member.Replica.Gone {
		o.Delete = append(o.Delete, member)
	}
}

// listStop lists an index's replica if that is to be deleted or stopped.
func (j *job) listStop(out *Output, at place, suspended bool) {
	s := j.slot(at)
	switch {
	case s.kept:
		if !j.hasStopped(at) {
			out.Stop = append(out.Stop, j.member(at))
		}
		if left, awaited := j.untilStopLimit(at); awaited && j.mode.may().followSpec {
			out.After = limits.Sooner(out.After, left)
		}
	case s.isRetired():
		if j.mode.may().deleteRetired {
			out.delete(j.member(at))
		}
	case suspended && s.hasReplica():
		if r := j.replica(s); !r.Suspended && !r.Ended && !r.Deleting {
			out.Stop = append(out.Stop, j.member(at))
		}
	}
}

// listWaits lists what the job waits for at one index, other than a backoff.
func (j *job) listWaits(out *Output, at place) {
	s, draining := j.slot(at), j.roles[at.role].draining
	wait := func(what Awaited) {
		out.Waits = append(out.Waits, j.waitAt(at, what))
	}
	switch {
	case s.wanted && j.isSpare(at) && !s.shows.damaged:
	case s.kept:
		if draining && !j.hasStopped(at) {
			wait(Processes)
		}
	case s.isRetired() && draining:
		wait(OldAttempt)
	case s.isRetired() && s.wanted:
		wait(Predecessor)
	case s.shows.damaged && s.wanted:
		wait(Repair)
	}
	if s.isStopping() && (j.spec.Suspend || !j.spec.OverlapAttempts) {
		wait(Suspension)
	}
}

func (j *job) waitAt(at place, what Awaited) Wait {
	return Wait{For: what, Member: j.member(at), Until: j.slot(at).backoffEnd()}
}

// listLaunches lists the indexes whose replica is missing or kept and may run now, or is suspended and may resume.
func (j *job) listLaunches(out *Output, suspended bool) {
	// A job that resumes waits for the pods from before its suspension.
	stopping := slices.ContainsFunc(out.Waits, func(wait Wait) bool { return wait.For == Suspension })
	if stopping && !suspended {
		return
	}
	for position := range j.roles {
		role := &j.roles[position]
		if role.draining || !j.mayLaunch(role, suspended) {
			continue
		}
		for i := range role.slots {
			s, at := &role.slots[i], place{position, int32(i)}
			switch {
			case !s.wanted || s.stage == succeeded:
			case !s.hasReplica() && s.notBefore == 0:
				out.Create = append(out.Create, j.member(at))
			case (s.kept && s.notBefore == 0) || (s.shows.suspended && s.isCurrent() && !suspended):
				out.Start = append(out.Start, j.member(at))
			}
		}
	}
}

// mayLaunch reports whether a role's replicas may be made. A suspended job makes those that
// can be made suspended, for the roles that wait for no other.
func (j *job) mayLaunch(role *roleSlots, suspended bool) bool {
	if !suspended {
		return j.mode.may().start && role.started
	}
	waits := func(dependency Dependency) bool { return strings.EqualFold(dependency.Role, role.Name) }
	return role.SuspendsInPlace && (j.spec.CreateAllSuspended || !slices.ContainsFunc(j.spec.StartOrder, waits))
}

func (j *job) listTurns(out *Output) {
	for position := range j.roles {
		role := &j.roles[position]
		if role.started || role.Replicas == 0 {
			continue
		}
		if dependency := j.unmetDependency(position); dependency != nil {
			out.Waits = append(out.Waits, Wait{For: Turn, Member: Member{Role: role.Name, Position: -1}, Dependency: *dependency})
		}
	}
}
