package lifecycle

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// finish records the job's outcome if that is new, keeps its counts current, and ends its waits.
func (j *job) finish(found assessment) {
	if found.fatal != nil {
		j.state.enter(status.Failed, found.fatal.Reason, found.fatal.Message, j.now)
	} else if found.succeeded {
		j.state.enter(status.Succeeded, "", "", j.now)
	}
	runsOn := j.runningOn(found)
	j.mode = modeFinished
	j.state.HoldTime = nil
	j.state.CompletionTime = cmp.Or(j.state.CompletionTime, wholeSeconds(j.now))
	for role := range j.roles {
		j.roles[role].draining = false
	}

	j.wantStartedIndexes()
	for at, s := range j.all() {
		s.record()
		s.notBefore = 0
		if !s.isUnfinished() {
			continue
		}
		switch result := j.replica(s).Result; {
		case j.isSpare(at):
			s.retire()
		case result != nil && result.Outcome == pods.Failure:
			s.stage = failed
			j.roles[at.role].failures++
		case result == nil && found.succeeded && j.spec.CountStoppedAsSucceeded:
			s.stage = succeeded
		}
	}
	for _, at := range runsOn {
		j.slot(at).retire()
	}
}

// runningOn lists, for a job that fails, the replicas that have failed though their command has not exited. They are
// retired, because their programs would otherwise run on. After a hang, that is every replica that runs.
func (j *job) runningOn(found assessment) []place {
	if found.fatal == nil || (!j.seen.findings && !j.seen.soundPods) {
		return nil
	}
	hung := slices.ContainsFunc(found.causes, func(cause policy.Incident) bool { return cause.Result.Reason == policy.ReasonNoProgress })
	return j.where(func(s *slot) bool {
		return s.isUnfinished() && (j.replica(s).runsOn || (hung && j.replica(s).Result == nil))
	})
}

// listCleanUp lists what to delete from a finished job. Whatever the policy, that includes a retired
// replica that has not ended, and every such replica if a deadline or a limit has failed the job.
func (j *job) listCleanUp(out *Output) {
	if !j.state.Finished() {
		return
	}
	finished := ptr.Deref(j.state.CompletionTime, metav1.Time{}).Time
	stopped := policy.TraitsOf(j.state.Reason).StopsPods && j.state.Phase == status.Failed
	fatal := j.fatalIncident()
	consider := func(member Member, retired bool) {
		r := member.Replica
		cleanUp := policy.CleanUp{
			Policy:              j.spec.CleanPodPolicy,
			Stopped:             retired || stopped || j.keepsCrashing(r, finished),
			Finished:            finished,
			SidecarGraceSeconds: j.spec.SidecarGraceSeconds,
		}
		over := r.Ended || (r.Result != nil && r.AllExited)
		due, untilDue := cleanUp.Deletes(over, r.Result, j.now)
		if wait := j.untilLastWords(r, fatal, finished); due && wait > 0 {
			due = false
			untilDue = wait
		}
		switch {
		case member.Spare: // it has no log to keep
			out.delete(member)
		case due && j.keepsLog(member, fatal):
			out.Halt = append(out.Halt, member)
		case due:
			out.delete(member)
		case !r.Deleting:
			out.After = limits.Sooner(out.After, untilDue)
			// A supervisor's report of the exit comes before the pod's own.
			over = over && (!r.SidecarRuns || r.Gone)
			out.SidecarGrace = max(out.SidecarGrace, cleanUp.Grace(over, r.Result, j.now))
		}
	}
	for at, s := range j.all() {
		if s.hasReplica() && !j.isUnheardCulprit(s) {
			consider(j.member(at), s.isRetired())
		}
	}
	for _, stray := range j.strays {
		consider(stray, false)
	}
}

// keepsLog reports whether a pod that is to be stopped has a log that tells why its job has failed. That is the
// culprit's, and after a hang every pod's. A pod that no kubelet would stop is deleted all the same.
func (j *job) keepsLog(member Member, fatal status.Incident) bool {
	r := member.Replica
	if fatal.Outcome != string(pods.Failure) || j.spec.CleanPodPolicy == policy.CleanAll {
		return false
	}
	canHalt := r.Node != "" && !r.nodeFailed() && (r.Result == nil || r.runsOn)
	if r.Group {
		canHalt = r.CanHalt
	}
	if !canHalt || r.Deleting || r.Gone {
		return false
	}
	return fatal.Reason == policy.ReasonNoProgress || (fatal.Role == member.Role && fatal.Index == member.Index)
}

// lastWords is how long a failed job's pods may run on, if its culprit may be among them.
const lastWords = 8 * time.Second

// untilLastWords is the time for which clean-up spares a pod that has no supervisor, after a crash that may only have followed
// from that pod's. If it has failed too, it will have exited by then, and keeps its log.
func (j *job) untilLastWords(r *Replica, fatal status.Incident, finished time.Time) time.Duration {
	if r.Process != nil || r.Result != nil || r.Group || !r.Ready || !protocol.IsCommonCode(fatal.ExitCode) {
		return 0
	}
	if !j.couples(r.Role, r.Index) || !j.couples(fatal.Role, fatal.Index) || j.spec.CleanPodPolicy == policy.CleanAll {
		return 0
	}
	return finished.Add(lastWords).Sub(j.now)
}

// fatalIncident is the incident that has failed the job, or the zero Incident.
func (j *job) fatalIncident() status.Incident {
	fatal := slices.IndexFunc(j.state.Incidents, func(i status.Incident) bool { return i.Action == string(policy.FailJob) })
	if fatal < 0 || j.state.Phase != status.Failed {
		return status.Incident{}
	}
	return j.state.Incidents[fatal]
}

// isUnheardCulprit reports whether a pod's program is known to have failed, though a hub that is new has
// yet to hear that. The pod is about to end by itself, and its log must not go as a running pod's would.
func (j *job) isUnheardCulprit(s *slot) bool {
	r := j.replica(s)
	return s.stage == failed && s.isValid() && r.Result == nil && !r.Group && r.Process != nil && !r.Process.Heard
}

// restartsAfterTheEnd stands in for the limit of a finished job that has none. It is a batch Job's default.
const restartsAfterTheEnd = 6

// keepsCrashing reports whether a replica of a finished job has crashed again, and has used up the
// limit on failures. The kubelet would restart it for ever, as it does mpirun in a job that has lost its workers.
func (j *job) keepsCrashing(r *Replica, finished time.Time) bool {
	trouble := r.trouble()
	if trouble.LastCrash == nil || trouble.LastCrash.Time.Before(finished) {
		return false
	}
	return policy.RestartsReachLimit(cmp.Or(j.spec.Limits.Failures, ptr.To(int32(restartsAfterTheEnd))), int64(trouble.Restarts))
}
