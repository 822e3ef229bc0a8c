package queue

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// A tenant is a pod or SharePod that holds room, or wants some.
type tenant struct {
	pod   *corev1.Pod
	share gpuShare
	// sharePod is what pod was read from, if it was.
	sharePod *unstructured.Unstructured
	// owner is nil unless it is of a job in the queue.
	owner *entry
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
			add(tenant{pod: pod, share: share, sharePod: sharePod})
		}
	}
	return tenants
}

// survey works out what is free, and which members have a pod where they should.
func (p *pass) survey(snapshot Snapshot) {
	var specs []*corev1.PodSpec
	for _, e := range p.entries {
		for i := range e.roles {
			specs = append(specs, e.roles[i].spec)
		}
	}
	owners := ownersOf(p.entries)
	tenants := tenantsOf(snapshot)
	p.schedulers = sets.New("", corev1.DefaultSchedulerName)
	for i := range tenants {
		if spec := &tenants[i].pod.Spec; spec.NodeName != "" {
			p.schedulers.Insert(spec.SchedulerName)
		}
	}
	for i := range tenants {
		t := &tenants[i]
		t.owner = owners.of(t.pod)
		if t.owner == nil && p.isUrgent(t) {
			p.urgent = append(p.urgent, t)
			specs = append(specs, &t.pod.Spec)
		} else if t.owner != nil && t.owner.hasLostItsGrant(t.pod) {
			t.owner.adopt()
		}
	}
	slices.SortFunc(p.urgent, func(a, b *tenant) int {
		return cmp.Or(cmp.Compare(ptr.Deref(b.pod.Spec.Priority, 0), ptr.Deref(a.pod.Spec.Priority, 0)), compareAges(a.pod, b.pod))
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
			r.shape = p.shapeOf(r.spec, share)
			for j := range r.members {
				r.members[j].node = p.number(r.members[j].nodeName)
			}
		}
		p.avoidNodes(e)
	}
	var ofBatchJobs []*tenant
	for i := range tenants {
		if t := &tenants[i]; t.owner != nil && t.owner.isBatch {
			ofBatchJobs = append(ofBatchJobs, t)
		} else {
			p.charge(t)
		}
	}
	// Any of a Job's members may stand for a pod of its, so their order must be settled.
	slices.SortFunc(ofBatchJobs, func(a, b *tenant) int { return compareAges(a.pod, b.pod) })
	for _, t := range ofBatchJobs {
		p.charge(t)
	}
}

func compareAges(x, y *corev1.Pod) int {
	return cmp.Or(x.CreationTimestamp.Compare(y.CreationTimestamp.Time), cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name), cmp.Compare(x.UID, y.UID))
}

func (p *pass) isUrgent(t *tenant) bool {
	pod := t.pod
	if pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil || p.mayNeverBePlaced(&pod.Spec) {
		return false
	}
	return ptr.Deref(pod.Spec.Priority, 0) >= p.opts.UrgentPriority || (t.sharePod != nil && pod.Annotations[keyPriority] == "high")
}

// charge takes a tenant's room.
func (p *pass) charge(t *tenant) {
	pod, owner := t.pod, t.owner
	at := spot{node: p.number(pod.Spec.NodeName)}
	if !t.share.none() {
		at.device = cmp.Or(pod.Annotations[keyDevice], pod.Name)
	}
	deleting := pod.DeletionTimestamp != nil
	m, r := owner.memberFor(pod)
	if m != nil && at.node >= 0 && (owner.adopted || owner.isBatch) {
		m.spot = at
	}
	if pod.Spec.NodeName == "" && owner != nil {
		// Until it is deleted, the scheduler may still put it where it was meant to go.
		at.node = p.number(pinOf(&pod.Spec))
		if m != nil && (m.spot == at || owner.isBatch) {
			m.setPod(pod)
			return // its grant is charged in its place
		}
		if _, unschedulable := pods.Unschedulable(pod); p.mayNeverBePlaced(&pod.Spec) || (unschedulable && !owner.deletesUngranted()) {
			return
		}
	} else if owner != nil && owner.phase == frozen {
		if owner.bound == nil {
			owner.bound = sets.New[string]()
		}
		owner.bound.Insert(pod.Name)
	}
	if at.node < 0 {
		return
	}
	held := &shape{request: p.requestOf(&pod.Spec), share: t.share}
	p.free.take(at, held)
	granted := m != nil && (m.spot == at || r.isDone(m.index))
	switch {
	case granted && m.charged == nil && !r.isDone(m.index) && (!deleting || r.shape.eligible[at.node]):
		held.eligible = r.shape.eligible
		m.charged = held
		m.setPod(pod)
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

func (m *member) setPod(pod *corev1.Pod) {
	if pod.DeletionTimestamp == nil {
		m.pod = pod
	}
}

// deletesUngranted reports whether the job's controller will delete a live pod that
// has no grant. The entry may be nil.
func (e *entry) deletesUngranted() bool {
	if e == nil || e.phase == frozen || (e.isBatch && e.phase == running) {
		return false
	}
	cleanUp := policy.CleanUp{Policy: e.job.Policy.CleanPodPolicy, Stopped: policy.TraitsOf(e.job.Status.Condition(status.Failed).Reason).StopsPods}
	deletes, _ := cleanUp.Deletes(false, nil, time.Time{})
	return deletes || !e.job.Status.Finished()
}
