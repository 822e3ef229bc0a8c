package lifecycle

import (
	"time"

	"github.com/jobkit/jobkit/jobs/pods"
)

// A slot is the state of one index. It has no pointer and takes 32 bytes, so that a walk over
// a large job stays in the processor's cache.
type slot struct {
	// notBefore is the Unix time before which no replica is made, or zero.
	notBefore int64
	attempt   int32
	// position is one more than the replica's place in the list, or zero if there is no replica.
	position int32
	shows    summary
	stage    stage
	wanted   bool
	// kept is set if its retired replica is to run the next attempt.
	kept bool
}

// A stage is how far an index has come in its attempt.
type stage uint8

const (
	// pending has had no replica yet.
	pending stage = iota
	// created has had a replica, which has not finished.
	created
	succeeded
	// failed was not replaced, because the job had ended.
	failed
)

// A summary is the part of a replica that every walk needs.
type summary struct {
	attempt int32
	damaged bool
	// ready and suspended are not set for a replica that is being deleted.
	ready, suspended    bool
	active, deleting    bool
	succeeded, incident bool
	troubled            bool
}

func summaryOf(r *Replica) summary {
	return summary{
		attempt:   r.Attempt,
		damaged:   r.Damaged,
		ready:     r.Ready && !r.Deleting,
		suspended: r.Suspended && !r.Deleting,
		active:    r.Active && !r.Gone,
		deleting:  r.Deleting || r.Gone,
		succeeded: r.Result != nil && r.Result.Outcome == pods.Success,
		incident:  r.hasIncident(),
		troubled:  r.Trouble != nil,
	}
}

func (s *slot) hasReplica() bool { return s.position != 0 }

// isValid reports whether it has a replica that is neither retired nor damaged.
func (s *slot) isValid() bool {
	return s.hasReplica() && !s.shows.damaged && s.shows.attempt >= s.attempt
}

// isCurrent reports whether it has a replica that is not retired.
func (s *slot) isCurrent() bool {
	if s.shows.damaged {
		// The attempt cannot be read. Retiring an index takes it back to pending, so its stage tells instead.
		return s.stage != pending || s.attempt == 0
	}
	return s.isValid()
}

func (s *slot) isRetired() bool { return s.hasReplica() && !s.isCurrent() }

// isLost reports whether it had a replica that is not there now.
func (s *slot) isLost() bool { return s.stage == created && !s.isCurrent() }

// hasStarted reports whether it has, or has had, a replica in its attempt.
func (s *slot) hasStarted() bool { return s.stage == created || s.stage == succeeded || s.isCurrent() }

func (s *slot) inPlay() bool { return s.wanted && s.isValid() }

func (s *slot) isUnfinished() bool { return s.stage == created && s.inPlay() }

func (s *slot) isTroubled() bool { return s.shows.troubled && s.inPlay() }

func (s *slot) isKept() bool { return s.kept }

// isStopping reports whether its replica is suspended in place, and still holds resources.
func (s *slot) isStopping() bool { return s.shows.suspended && s.shows.active }

func (s *slot) standing() Standing {
	switch {
	case !s.hasReplica():
		return Absent
	case s.kept:
		return Kept
	case s.shows.damaged:
		return Damaged
	case !s.isValid():
		return Retired
	case s.stage == succeeded || s.stage == failed:
		return Finished
	}
	return Current
}

// retire begins the index's next attempt. A success stands.
func (s *slot) retire() {
	s.attempt++
	if s.stage == created {
		s.stage = pending
	}
}

// delay has no replica made before a time, unless that is zero. It rounds up, because the
// state holds whole seconds and a wait must not end early.
func (s *slot) delay(until time.Time) {
	s.notBefore = 0
	if !until.IsZero() {
		s.notBefore = until.Add(time.Second - 1).Unix()
	}
}

// record notes what a wanted index's replica shows: that it exists, or that it has succeeded.
func (s *slot) record() {
	if !s.wanted || s.stage == succeeded || s.stage == failed || !s.isCurrent() {
		return
	}
	s.stage = created
	if s.shows.succeeded && !s.shows.damaged {
		s.stage = succeeded
	}
	s.notBefore = 0
}

func (s *slot) backoffEnd() time.Time {
	if s.notBefore == 0 {
		return time.Time{}
	}
	return time.Unix(s.notBefore, 0)
}
