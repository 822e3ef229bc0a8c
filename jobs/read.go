package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// A reading is the result of Decide's first stage: the job and its snapshot, in the lifecycle's terms.
type reading struct {
	// job is as it is stored.
	job Job
	// snapshot has its objects in order of name.
	snapshot Snapshot
	// children are the snapshot's, each with its replica at the same position.
	children []Child
	replicas []lifecycle.Replica
	// calm says of each child that it is ready or done, and that nothing else about it needs attention.
	calm  []bool
	spec  lifecycle.Spec
	state lifecycle.State

	// mistakes are the user's, and fault is the operator's.
	mistakes field.ErrorList
	fault    error
	// kindChange is set if the kind of child has changed, so that the stored status cannot be trusted.
	kindChange error
	monitored  monitored
}

// read validates the job, describes it and its children, and runs the monitors. A fault is one that an earlier try has met.
func read(job Job, snapshot Snapshot, fault error) *reading {
	snapshot.Objects = slices.SortedFunc(slices.Values(snapshot.Objects), compareObjects)
	seen := &reading{job: job, snapshot: snapshot, children: childrenInLightOfEvents(job, snapshot), fault: fault}
	seen.state = stored.State(job.Status)
	seen.kindChange = childKindChange(job)
	seen.replicas = blankReplicas(len(seen.children))
	seen.calm = make([]bool, len(seen.children))
	for i := range seen.children {
		describe(&job, &seen.children[i], &seen.replicas[i])
		seen.calm[i] = seen.children[i].isCalm()
	}

	seen.spec = specOf(job)
	seen.suspendBarePodsByDeletion()
	seen.spec.Doubts = lifecycle.Doubts{Invalid: fault != nil, Incomplete: job.Unresolved != nil, Blind: seen.blind()}
	if seen.followsSpec() {
		seen.setMistakes(validateJob(job))
	}
	if seen.followsSpec() && !job.Policy.Suspend && !seen.readsFailed() {
		seen.monitored = runMonitors(seen)
	}
	return seen
}

// spareReplicas has blank lists from earlier decisions. For a large job, a new list costs a fifth of a decision.
var spareReplicas = sync.Pool{New: func() any { return new([]lifecycle.Replica) }}

func blankReplicas(n int) []lifecycle.Replica {
	spare := *spareReplicas.Get().(*[]lifecycle.Replica)
	return slices.Grow(spare, n)[:n]
}

// release gives the list of replicas up for another decision. No plan and no plugin refers to it.
func (r *reading) release() {
	clear(r.replicas)
	spare := r.replicas[:0]
	r.replicas = nil
	spareReplicas.Put(&spare)
}

// setMistakes makes the job invalid if there are any.
func (r *reading) setMistakes(mistakes field.ErrorList) {
	if len(mistakes) == 0 {
		return
	}
	r.mistakes = r.job.locate(mistakes)
	r.monitored = monitored{}
	r.spec.Doubts.Invalid = true
	active := slices.ContainsFunc(r.children, func(child Child) bool { return child.Active && !child.Gone })
	if past, _ := pastInvalidLimit(r.job, r.snapshot.Now); past && !active {
		r.spec.Fail = &policy.Fatal{Reason: status.ReasonInvalidSpec, Message: "the job has been invalid for too long: " + r.job.Status.Condition(status.Stalled).Message}
	}
}

// followsSpec reports whether the job is unfinished, and nothing is known that keeps its spec from being followed.
func (r *reading) followsSpec() bool {
	return r.spec.Doubts == lifecycle.Doubts{} && r.kindChange == nil && !r.state.Finished()
}

// blind reports whether some of the job's children could not be read.
func (r *reading) blind() bool {
	return len(r.snapshot.Unreadable) > 0 && slices.ContainsFunc(r.job.ChildKinds(), func(kind ChildKind) bool { return r.snapshot.Unreadable[kind.Kind] != nil })
}

// readsFailed reports whether plugins would take an object that they must see for missing.
func (r *reading) readsFailed() bool {
	return slices.ContainsFunc(r.job.Reads, func(ref Ref) bool { return r.snapshot.Unreadable[ref.Kind] != nil })
}

// describe fills in a child's replica.
func describe(job *Job, child *Child, replica *lifecycle.Replica) {
	replica.Role = child.Role
	replica.Index = child.Index
	replica.Attempt = child.Attempt
	replica.Result = child.Result
	replica.Node = child.Node
	replica.Ready = child.Ready
	replica.Active = child.Active
	replica.Ended = child.Ended
	replica.Deleting = child.Deleting
	replica.Process = child.Process
	replica.Group = child.Pod == nil
	replica.CanHalt = len(child.Pods) > 0
	replica.Suspended = child.Suspended
	replica.Gone = child.Gone
	replica.Damaged = child.Damage != "" || child.Role == ""
	if child.Restarts > 0 || child.LastCrash != nil || child.nodeFailed() || child.UnhealthyDevice != "" {
		replica.Trouble = &pods.Trouble{
			Waiting:          child.Waiting,
			Restarts:         child.Restarts,
			LastCrash:        child.LastCrash,
			UnreachableSince: child.UnreachableSince,
			RebootTime:       child.RebootTime,
			UnhealthyDevice:  child.UnhealthyDevice,
		}
	}
	// The rest matters only for a pod that is about to end, and takes a look at the pod itself.
	ends := child.Result != nil || (child.Process != nil && (child.Process.Result != nil || child.Process.Failing != nil))
	if ends && !child.Ended && child.Pod != nil {
		containers := pods.Read(child.Pod, job.mainOf(child, child.Pod))
		replica.Restartable = containers.Restartable
		replica.AllExited = containers.AllExited
		replica.SidecarRuns = containers.SidecarRuns
	}
}

// childKindChange refuses a change of the kind of child in a job that has started,
// whose old children would then no longer be seen.
func childKindChange(job Job) error {
	s := job.Status
	if s.ChildKind == "" || (s.StartTime == nil && s.Total().Active == 0) {
		return nil
	}
	if is := apiobject.FormatKind(job.ChildKind().Kind); is != s.ChildKind {
		return fmt.Errorf("the job's children are of kind %s and cannot become %s: undo that change", s.ChildKind, is)
	}
	for _, role := range job.Roles {
		replicas, listed := s.ReplicaStatuses[role.Name]
		was, is := cmp.Or(replicas.ChildKind, s.ChildKind), apiobject.FormatKind(job.KindOf(role.Name).Kind)
		if listed && was != is && !role.runsInJobs() {
			return fmt.Errorf("the children of %s are of kind %s and cannot become %s: undo that change", role.Name, was, is)
		}
	}
	return nil
}

func compareObjects(a, b Object) int {
	return cmp.Or(cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(kindOf(a).Kind, kindOf(b).Kind), cmp.Compare(a.GetUID(), b.GetUID()))
}
