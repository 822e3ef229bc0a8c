package queue

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
)

// A tenant is a pod or SharePod that holds room, or wants some.
type tenant struct {
	pod   *corev1.Pod
	share gpuShare
	// sharePod is what pod was read from, if it was.
	sharePod *unstructured.Unstructured
}

func tenantsOf(snapshot Snapshot) []tenant {
	tenants := make([]tenant, 0, len(snapshot.Pods)+len(snapshot.SharePods))
	add := func(t tenant) {
		if phase := t.pod.Status.Phase; phase != corev1.PodSucceeded && phase != corev1.PodFailed {
			tenants = append(tenants, t)
		}
	}
	for _, pod := range snapshot.Pods {
		if owner := metav1.GetControllerOfNoCopy(pod); owner == nil || owner.Kind != sharePodKind.Kind {
			add(tenant{pod: pod})
		}
	}
	for _, sharePod := range snapshot.SharePods {
		if pod, err := podOf(sharePod); err == nil { // KubeShare cannot run one that cannot be read
			share, _ := shareOf(pod.Annotations, nil)
			add(tenant{pod, share, sharePod})
		}
	}
	return tenants
}

// survey works out what is free, and which members have a pod where they should.
func (p *pass) survey(snapshot Snapshot) {
	owners := make(map[types.UID]*entry, len(p.entries))
	var specs []*corev1.PodSpec
	for _, e := range p.entries {
		owners[e.job.Owner.UID] = e
		for i := range e.roles {
			specs = append(specs, &e.roles[i].Template.Spec)
		}
	}
	ownerOf := func(t *tenant) *entry {
		if owner := metav1.GetControllerOfNoCopy(t.pod); owner != nil {
			return owners[owner.UID]
		}
		return nil
	}
	tenants := tenantsOf(snapshot)
	for i := range tenants {
		if t := &tenants[i]; p.isUrgent(t) && ownerOf(t) == nil {
			p.urgent, specs = append(p.urgent, t), append(specs, &t.pod.Spec)
		}
	}
	slices.SortFunc(p.urgent, func(a, b *tenant) int {
		x, y := a.pod, b.pod
		return cmp.Or(cmp.Compare(ptr.Deref(y.Spec.Priority, 0), ptr.Deref(x.Spec.Priority, 0)), x.CreationTimestamp.Compare(y.CreationTimestamp.Time),
			cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name), cmp.Compare(x.UID, y.UID))
	})

	p.layout = newLayout(snapshot.Nodes, specs)
	p.empty = p.allocatable()
	p.free, p.soon = p.empty.clone(), p.empty.clone()
	for _, e := range p.entries {
		for i := range e.roles {
			r := &e.roles[i]
			var share gpuShare
			if e.job.ChildKind().Kind == sharePodKind {
				share, _ = shareOf(r.Template.Annotations, nil) // a mistake here has frozen the job
			}
			r.shape = p.shapeOf(&r.Template.Spec, share)
			for j := range r.members {
				r.members[j].node = p.number(r.members[j].nodeName)
			}
		}
	}
	for i := range tenants {
		p.charge(&tenants[i], ownerOf(&tenants[i]))
	}
}

func (p *pass) isUrgent(t *tenant) bool {
	pod := t.pod
	if pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil || len(pod.Spec.SchedulingGates) > 0 {
		return false
	}
	return ptr.Deref(pod.Spec.Priority, 0) >= p.opts.UrgentPriority || (t.sharePod != nil && pod.Annotations[keyPriority] == "high")
}

// charge takes a tenant's room. The owner is nil unless it is a job in the queue.
func (p *pass) charge(t *tenant, owner *entry) {
	pod := t.pod
	at := spot{node: p.number(pod.Spec.NodeName)}
	if !t.share.none() {
		at.device = cmp.Or(pod.Annotations[keyDevice], pod.Name)
	}
	m, r := owner.memberFor(pod.Name)
	if m != nil && predatesQueue(owner.job) {
		m.spot = at
	}
	if pod.Spec.NodeName == "" && owner != nil {
		// Until it is deleted, the scheduler may still put it where it was meant to go.
		if at.node = p.number(pinOf(&pod.Spec)); m != nil && m.spot == at {
			return // its grant is charged in its place
		}
	}
	if at.node < 0 {
		return
	}

	held := &shape{request: p.requestOf(&pod.Spec), share: t.share}
	p.free.take(at, held)
	deleting, granted := pod.DeletionTimestamp != nil, m != nil && (m.spot == at || r.done.Has(m.index))
	switch {
	case granted && m.charged == nil && !r.done.Has(m.index) && (!deleting || r.shape.eligible[at.node]):
		held.eligible = r.shape.eligible
		m.charged = held
	case deleting || (!granted && owner.deletesUngranted()):
		if owner != nil {
			owner.leaving = true
		}
		return
	}
	p.soon.take(at, held)
	if controller := metav1.GetControllerOfNoCopy(pod); controller != nil && (controller.Kind == "DaemonSet" || controller.Kind == "Node") {
		p.empty.take(at, held)
	}
}

// deletesUngranted reports whether the job's controller will delete a live pod that
// has no grant. The entry may be nil.
func (e *entry) deletesUngranted() bool {
	if e == nil || e.phase == frozen {
		return false
	}
	return !e.job.Status.Finished() || len(jobs.CleanUp(e.job.Policy, e.job.Status, []jobs.Child{{}})) > 0
}

// memberFor returns the member that a child stands for, if there is one. The entry may be nil.
func (e *entry) memberFor(child string) (*member, *role) {
	if e == nil {
		return nil, nil
	}
	name, index, _ := e.job.ParseChildName(child)
	for i := range e.roles {
		if r := &e.roles[i]; r.Name == name {
			if at, found := r.find(index); found {
				return &r.members[at], r
			}
		}
	}
	return nil, nil
}
