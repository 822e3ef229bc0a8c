package queue

import (
	"cmp"
	"math"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// Granted returns the job as the grant in its status has it: waiting until it is
// admitted, with the granted indexes as its members, and each pod tied to its node
// by node affinity. Its deadlines stand still while it waits again. Call it last when
// describing a job to [jobs.Decide].
//
// The pods of batch Jobs are not tied to nodes, because a Job's template cannot follow a lost
// one. A job that started before there was a queue and has no grant yet is returned as it is.
func Granted(job jobs.Job) jobs.Job {
	if !queued(&job) || predatesQueue(&job) || job.Status.Finished() {
		return job
	}
	grant := job.Status.Grant
	admitted := grant != nil && grant.AdmitTime != nil
	// Until the queue has seen the job, any pods that it has are left alone: it may have lost its status.
	keepsChildren := grant == nil || (isBatch(&job) && (admitted || job.Status.StartTime == nil))
	follower := follower{}
	job.Roles = slices.Clone(job.Roles)
	for i := range job.Roles {
		r := &job.Roles[i]
		members := membersOf(grant, r)
		follower[r.Name] = &role{Role: r, members: members}
		if keepsChildren {
			continue
		}
		r.Indexes = make([]int32, len(members))
		for j, m := range members {
			r.Indexes[j] = m.index
		}
	}
	job.Plugins = append([]jobs.Plugin{follower}, job.Plugins...)
	if grant != nil && job.Status.StartTime != nil {
		job.Policy.ActiveDeadlineSeconds = extended(job.Policy.ActiveDeadlineSeconds, grant)
		job.Policy.StartupDeadlineSeconds = extended(job.Policy.StartupDeadlineSeconds, grant)
	}
	return job
}

// extended is a deadline with the time added that the job has waited since it started. It leaves an invalid one as it is.
func extended(seconds *int64, grant *status.Grant) *int64 {
	switch {
	case seconds == nil || *seconds <= 0:
		return seconds
	case grant.AdmitTime == nil:
		return nil
	}
	return ptr.To(*seconds + min(max(grant.WaitedSeconds, 0), math.MaxInt64-*seconds))
}

// A follower has the members of each role.
type follower map[string]*role

func (f follower) member(role string, index int32) member {
	if r := f[role]; r != nil {
		if at, found := r.find(index); found {
			return r.members[at]
		}
	}
	return member{}
}

func (f follower) Wire(t jobs.Topology) (jobs.Wiring, error) {
	grant := t.Job.Status.Grant
	if grant == nil || grant.AdmitTime == nil {
		wait := jobs.Wait{Reason: ReasonQueued, Message: "waiting for the queue"}
		if grant != nil && grant.Reason == ReasonTooLarge {
			wait.Reason = ReasonTooLarge
		}
		if grant != nil {
			wait.Message = cmp.Or(grant.Message, wait.Message)
		}
		return jobs.Wiring{Waits: []jobs.Wait{wait}}, nil
	}

	var wiring jobs.Wiring
	if !isBatch(&t.Job) {
		wiring = jobs.Wiring{Edit: f.edit, Outdated: f.misplaced}
	}
	for _, r := range t.Job.Roles {
		done := t.Job.Status.ReplicaStatuses[r.Name].SucceededIndexes
		// A replica has no room yet after a scale-up, in a later stage, or when a restart has it run again.
		lacksRoom := func(m member) bool { return m.nodeName == "" && !done.Has(m.index/podsPerChild(&r)) }
		unseen := isBatch(&t.Job) && int64(len(f[r.Name].members)) < int64(r.Replicas)*int64(podsPerChild(&r))
		if unseen || slices.ContainsFunc(f[r.Name].members, lacksRoom) {
			wiring.Waits = append(wiring.Waits, jobs.Wait{Reason: ReasonQueued, Message: "waiting for room", Roles: []string{r.Name}})
		}
	}
	return wiring, nil
}

func (f follower) edit(d jobs.Draft) {
	m := f.member(d.Role, d.Index)
	pin(&d.Pod.Spec, m.nodeName)
	if m.Device != "" {
		metav1.SetMetaDataAnnotation(&d.Pod.ObjectMeta, keyDevice, m.Device)
	}
}

// misplaced reports whether a child is, or is bound to be, elsewhere than its grant says.
func (f follower) misplaced(child jobs.Child) bool {
	m := f.member(child.Role, child.Index)
	node := child.Node
	if child.Suspended {
		return false // it gets its node as it resumes
	}
	switch object := child.Object.(type) {
	case *corev1.Pod:
		node = cmp.Or(node, pinOf(&object.Spec))
	case *batchv1.Job:
		node = cmp.Or(node, pinOf(&object.Spec.Template.Spec))
	case *unstructured.Unstructured:
		if pod, err := podOf(object); err == nil {
			node = cmp.Or(node, pinOf(&pod.Spec))
		}
	}
	if m.nodeName == "" {
		return child.Node == "" && node != "" // its room has been withdrawn
	}
	return (node != m.nodeName || (m.Device != "" && child.Object.GetAnnotations()[keyDevice] != m.Device))
}

// pin narrows every term of a pod's required node affinity to one node.
func pin(spec *corev1.PodSpec, node string) {
	spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
	spec.Affinity.NodeAffinity = cmp.Or(spec.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := cmp.Or(spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = required
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = []corev1.NodeSelectorTerm{{}}
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchFields = append(term.MatchFields,
			corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}})
	}
}

// pinOf is the node that pin was given, or empty.
func pinOf(spec *corev1.PodSpec) string {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return ""
	}
	required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil || len(required.NodeSelectorTerms) == 0 {
		return ""
	}
	for _, requirement := range slices.Backward(required.NodeSelectorTerms[0].MatchFields) {
		if requirement.Operator == corev1.NodeSelectorOpIn && len(requirement.Values) == 1 {
			return requirement.Values[0]
		}
	}
	return ""
}
