package queue

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/jobs"
)

// owners finds the job in the queue that a pod belongs to.
type owners struct {
	byUID map[types.UID]*entry
	// byLabel has the jobs whose pods are their batch Jobs', by the label's key.
	byLabel map[string]map[types.NamespacedName]*entry
}

func ownersOf(entries []*entry) owners {
	o := owners{byUID: make(map[types.UID]*entry, len(entries)), byLabel: map[string]map[types.NamespacedName]*entry{}}
	for _, e := range entries {
		owner := &e.job.Owner
		o.byUID[owner.UID] = e
		if !e.job.HasChildKind(batchKind) {
			continue
		}
		key := nameLabelOf(e.job)
		if o.byLabel[key] == nil {
			o.byLabel[key] = map[types.NamespacedName]*entry{}
		}
		o.byLabel[key][types.NamespacedName{Namespace: owner.Namespace, Name: owner.Name}] = e
	}
	return o
}

// nameLabelOf is the key of the label that has a job's name on all of its pods.
func nameLabelOf(job *jobs.Job) string {
	unnamed := *job
	unnamed.Owner.Name = ""
	for key, value := range unnamed.Selector() {
		if value == "" {
			return key
		}
	}
	return ""
}

// of is nil for anybody else's pod.
func (o owners) of(pod *corev1.Pod) *entry {
	controller := metav1.GetControllerOfNoCopy(pod)
	if controller == nil {
		return nil
	}
	if e := o.byUID[controller.UID]; e != nil || controller.Kind != batchKind.Kind {
		return e
	}
	for key, byName := range o.byLabel {
		if e := byName[types.NamespacedName{Namespace: pod.Namespace, Name: pod.Labels[key]}]; e != nil {
			if _, _, named := e.job.ParseChildName(controller.Name); named {
				return e
			}
		}
	}
	return nil
}

// hasLostItsGrant reports whether a pod shows that a job with no grant is running.
func (e *entry) hasLostItsGrant(pod *corev1.Pod) bool {
	if e.phase != waiting || e.job.Status.Grant != nil || pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil {
		return false
	}
	if e.isBatch {
		return true
	}
	child := jobs.ReadPod(*e.job, pod)
	return child.Role != "" && child.Attempt >= e.job.Status.Attempt(child.Role, child.Index)
}

// memberFor returns the member that a pod stands for, if there is one. The entry may be nil.
func (e *entry) memberFor(pod *corev1.Pod) (*member, *role) {
	if e == nil || (e.isBatch && pod.DeletionTimestamp != nil) {
		return nil, nil
	}
	child := pod.Name
	if controller := metav1.GetControllerOfNoCopy(pod); controller != nil && controller.Kind == batchKind.Kind {
		child = controller.Name
	}
	name, index, _ := e.job.ParseChildName(child)
	i := slices.IndexFunc(e.roles, func(r role) bool { return r.Name == name })
	if i < 0 {
		return nil, nil
	}
	r := &e.roles[i]
	count := int64(podsPerChild(r.Role))
	first, _ := r.find(int32(min(int64(index)*count, indexset.Limit)))
	var vacant *member
	// One that is meant for the pod's node comes first, so that the grant need not change.
	for at := first; at < len(r.members) && int64(r.members[at].index) < int64(index+1)*count; at++ {
		switch m := &r.members[at]; {
		case !e.isBatch || (m.pod == nil && m.nodeName == pod.Spec.NodeName):
			return m, r
		case m.pod == nil && vacant == nil:
			vacant = m
		}
	}
	return vacant, r
}
