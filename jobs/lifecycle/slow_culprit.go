package lifecycle

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// culpritLimit is how long the crashes of a rank's peers wait for that rank's own end.
const culpritLimit = 10 * time.Second

// awaitFirstCause keeps the supervised crashes from being judged while their cause may still be on its way out.
// A rank that raises an exception may close its connections at once, and then take long to exit.
//
// It waits if a rank is known to have begun to fail before any crash of their own, or if all have only lost a peer.
// Once that wait is over, such a rank's failure counts though its command still runs.
func (j *job) awaitFirstCause() {
	var firstExit, firstOwn time.Time
	var running []*Replica
	explained := false
	for i := range j.replicas {
		r := &j.replicas[i]
		if !j.takesPart(r) {
			continue
		}
		crash, exited := r.supervisedCrash()
		switch {
		case crash != nil:
			firstExit = earliest(firstExit, exited)
			if crash.Symptom != pods.LostPeer {
				firstOwn = earliest(firstOwn, crash.Time)
			}
		case r.hasIncident() || (r.hasLiveProcess() && r.Process.Result != nil):
			explained = true
		case r.hasLiveProcess() && !r.Process.Leaving:
			running = append(running, r)
		}
	}
	if firstExit.IsZero() || explained {
		return
	}
	culprit := firstFailing(running, firstOwn)
	if len(running) == 0 || (culprit == nil && !firstOwn.IsZero()) {
		return
	}
	// A node's clock may be ahead of ours.
	left := firstExit.Add(culpritLimit).Sub(j.now)
	if left > 0 && left <= 2*culpritLimit {
		j.rollCallWait = left
	} else if culprit != nil {
		culprit.Process = ptr.To(*culprit.Process)
		culprit.Process.Result = culprit.Process.Failing
		culprit.runsOn = true
	}
}

// supervisedCrash returns a supervised replica's crash and the time of its exit, or nil.
func (r *Replica) supervisedCrash() (crash *pods.Result, exited time.Time) {
	switch {
	case (r.hasLiveProcess() || r.hasSupervisedCrash()) && r.Process.Result != nil && policy.IsCrash(*r.Process.Result):
		return r.Process.Result, r.Process.exitTime()
	case r.hasSupervisedCrash():
		return r.Result, r.Result.Time
	}
	return nil, time.Time{}
}

// firstFailing returns the replica whose rank has first begun to fail by itself, before a time unless that is zero.
func firstFailing(running []*Replica, before time.Time) (first *Replica) {
	for _, r := range running {
		failing := r.Process.Failing
		// An MPI worker's command outlives its ranks, whose end is the launcher's to report.
		if failing == nil || failing.Symptom == pods.LostPeer || len(r.Process.Ranks) > 0 || (!r.Process.Holds && (r.Group || r.Restartable)) {
			continue
		}
		if before.IsZero() || failing.Time.Before(before) {
			first = r
			before = failing.Time
		}
	}
	return first
}

// earliest is the earlier of two times, of which the first may be zero for none.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}
