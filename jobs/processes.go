package jobs

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/status"
)

// Supervise gives a hub the orders that a job's stored status calls for, and returns the
// snapshot's children with their Process. Call it on each snapshot before [Decide]; package
// driver does. The hub calls changed when the job needs a pass. For a job that has been
// deleted, call it once with an empty snapshot.
func Supervise(hub *supervisor.Hub, job Job, snapshot Snapshot, changed func()) []Child {
	directed := supervisor.Job{Secret: job.supervisorSecret(), Changed: changed}
	if secret, found := (Topology{Objects: snapshot.Objects}).Object(secretKind, directed.Secret.Name).(*corev1.Secret); found {
		directed.Key = secret.Data
	}
	var positions []int
	// Only a job that has made the Secret has supervisors. Its policy may since have been edited.
	if slices.Contains(job.Status.ResourceKinds, "v1/Secret") {
		kept := keptIndexes(job.Status)
		// A restart shows as Restarting until the job runs again, and a suspension clears that time.
		hasRun := job.Status.RunningTime != nil && !job.Status.Is(status.Restarting)
		for i := range snapshot.Children {
			child := &snapshot.Children[i]
			over := child.Gone || (child.Ended && job.Status.Finished())
			if child.Object != nil && child.Damage == "" && !child.Suspended && !over {
				positions = append(positions, i)
				directed.Children = append(directed.Children, supervisor.Child{Object: child.Object, Order: orderFor(job.Status, child, kept), HasRun: hasRun})
			}
		}
	}
	children := snapshot.Children
	cloned := false
	for i, process := range hub.Direct(directed) {
		if process == nil {
			continue
		}
		if !cloned {
			children = slices.Clone(children)
			cloned = true
		}
		children[positions[i]].Process = process
	}
	return children
}

// A replicaID is a role, as status names it, and an index.
type replicaID struct {
	role  string
	index int32
}

func keptIndexes(s status.Job) sets.Set[replicaID] {
	if s.InPlace == nil || len(s.InPlace.Kept) == 0 {
		return nil
	}
	kept := sets.New[replicaID]()
	for role, indexes := range s.InPlace.Kept {
		for index := range indexes.All() {
			if kept.Len() >= maxReplicas { // only a damaged status has more
				return kept
			}
			kept.Insert(replicaID{role, index})
		}
	}
	return kept
}

// orderFor stops a child that is kept, and starts one of the current attempt. Any other old one is
// about to be deleted, and has its grace period as it would with no supervisor. One that is ahead
// of status waits for that to catch up, since it would start with an old count of restarts.
func orderFor(s status.Job, child *Child, kept sets.Set[replicaID]) supervisor.Order {
	attempt := s.Attempt(child.Role, child.Index)
	order := supervisor.Order{Attempt: child.Attempt}
	if child.Attempt == attempt {
		order = orderOf(s, attempt)
	} else if child.Attempt < attempt && kept.Has(replicaID{child.Role, child.Index}) {
		order.Attempt = attempt
	}
	order.Release = s.Finished() || child.Deleting
	if _, unreachable := pods.Unreachable(child.Pod); unreachable && child.Deleting {
		// No kubelet will stop it. If only that kubelet has failed, the supervisor still hears this.
		order = supervisor.Order{Attempt: max(attempt, child.Attempt+1), Release: true}
	}
	return order
}

// withProcessResults returns the children as their supervisors show them, and the positions of
// those whose result is a process's and not the child's own. While a roll call lasts, no process has a result.
func withProcessResults(job Job, children []Child, now time.Time) (_ []Child, held sets.Set[int], rollCallWait time.Duration) {
	if !slices.ContainsFunc(children, func(child Child) bool { return child.Process != nil }) {
		return children, nil, 0
	}
	s := job.Status
	children = withoutRestartedExits(job, children)
	held = sets.New[int]()
	var call rollCall
	if !s.Finished() {
		call = callRoll(children, now)
	}
	if call.wait == 0 {
		for _, i := range call.silent {
			children[i].Result = silenceOf(&children[i])
			children[i].Ready = false
		}
	}
	for i := range children {
		child := &children[i]
		process := child.Process
		if process == nil || child.Result != nil {
			continue
		}
		current := process.Attempt == child.Attempt
		if current && process.Result != nil && call.wait > 0 {
			continue
		}
		child.Ready = child.Ready && current && !process.Idle && process.Result == nil
		// A batch Job's other pods run on, so clean-up must not take it for ended.
		if current && process.Result != nil && (child.Pod != nil || !s.Finished()) {
			child.Result = process.Result
			// A pod's supervisor exits when the job finishes, and the pod keeps its log.
			child.Ended = child.Pod != nil
			held.Insert(i)
		}
	}
	return children, held, call.wait
}

// withoutRestartedExits returns a copy of the children, without the failures of processes that the
// kubelet or the Job controller will restart. Those are no more an incident than with no supervisor.
func withoutRestartedExits(job Job, children []Child) []Child {
	children = slices.Clone(children)
	for i := range children {
		child := &children[i]
		if child.Process == nil || child.Process.Result == nil || child.Process.Holds {
			continue
		}
		if child.Pod == nil || kubeletRestarts(&child.Pod.Spec, pods.Main(&child.Pod.Spec, job.mainOf(child, child.Pod))) {
			child.Process = new(*child.Process)
			child.Process.Result = nil
		}
	}
	return children
}

// kubeletRestarts reports whether the kubelet may restart a pod's main container after a failure.
func kubeletRestarts(spec *corev1.PodSpec, main *corev1.Container) bool {
	if main.RestartPolicy != nil {
		return *main.RestartPolicy != corev1.ContainerRestartPolicyNever || len(main.RestartPolicyRules) > 0
	}
	return spec.RestartPolicy != corev1.RestartPolicyNever
}
