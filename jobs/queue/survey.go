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
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
	"github.com/jobkit/jobkit/status"
)

// A tenant is a pod or SharePod that holds room, or wants some.
type tenant struct {
	pod   *corev1.Pod
	share packing.Share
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
func (c *cluster) survey(snapshot Snapshot, urgentPriority int32) {
	var specs []*corev1.PodSpec
	for _, e := range c.entries {
		for i := range e.roles {
			specs = append(specs, e.roles[i].spec)
		}
	}
	owners := ownersOf(c.entries)
	tenants := tenantsOf(snapshot)
	c.schedulers = schedulersOf(tenants)
	for i := range tenants {
		t := &tenants[i]
		t.owner = owners.of(t.pod)
		if t.owner == nil && c.isUrgent(t, urgentPriority) {
			c.urgent = append(c.urgent, t)
			specs = append(specs, &t.pod.Spec)
		} else if t.owner != nil && t.owner.hasLostItsGrant(t.pod) {
			t.owner.adopt()
		}
	}
	slices.SortFunc(c.urgent, func(a, b *tenant) int {
		return cmp.Or(cmp.Compare(ptr.Deref(b.pod.Spec.Priority, 0), ptr.Deref(a.pod.Spec.Priority, 0)), compareAges(a.pod, b.pod))
	})

	c.Layout = packing.NewLayout(snapshot.Nodes, specs)
	c.empty = c.Allocatable()
	c.free, c.soon = c.empty.Clone(), c.empty.Clone()
	for _, e := range c.entries {
		for i := range e.roles {
			r := &e.roles[i]
			var share packing.Share
			if e.job.ChildKind().Kind == sharePodKind {
				share, _ = shareOf(r.Template.Annotations, nil) // a mistake here has frozen the job
			}
			r.shape = c.ShapeOf(r.spec, share)
			for j := range r.members {
				r.members[j].Node = c.Number(r.members[j].nodeName)
			}
		}
		c.avoidNodes(e)
	}
	var ofBatchJobs []*tenant
	for i := range tenants {
		if t := &tenants[i]; t.owner != nil && t.owner.isBatch {
			ofBatchJobs = append(ofBatchJobs, t)
		} else {
			c.charge(t)
		}
	}
	// Any of a Job's members may stand for a pod of its, so their order must be settled.
	slices.SortFunc(ofBatchJobs, func(a, b *tenant) int { return compareAges(a.pod, b.pod) })
	for _, t := range ofBatchJobs {
		c.charge(t)
	}
}

func schedulersOf(tenants []tenant) schedulers {
	names := sets.New("", corev1.DefaultSchedulerName)
	for i := range tenants {
		if spec := &tenants[i].pod.Spec; spec.NodeName != "" {
			names.Insert(spec.SchedulerName)
		}
	}
	return schedulers{names}
}

func compareAges(x, y *corev1.Pod) int {
	return cmp.Or(x.CreationTimestamp.Compare(y.CreationTimestamp.Time), cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name), cmp.Compare(x.UID, y.UID))
}

func (c *cluster) isUrgent(t *tenant, priority int32) bool {
	pod := t.pod
	if pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil || c.mayNeverBePlaced(&pod.Spec) {
		return false
	}
	return ptr.Deref(pod.Spec.Priority, 0) >= priority || (t.sharePod != nil && pod.Annotations[keyPriority] == "high")
}

// charge takes a tenant's room.
func (c *cluster) charge(t *tenant) {
	pod, owner := t.pod, t.owner
	at := packing.Spot{Node: c.Number(pod.Spec.NodeName)}
	if !t.share.None() {
		at.Device = cmp.Or(pod.Annotations[keyDevice], pod.Name)
	}
	deleting := pod.DeletionTimestamp != nil
	m, r := owner.memberFor(pod)
	if m != nil && at.Node >= 0 && (owner.adopted || owner.isBatch) {
		m.Spot = at
	}
	if pod.Spec.NodeName == "" && owner != nil {
		// Until it is deleted, the scheduler may still put it where it was meant to go.
		at.Node = c.Number(pinOf(&pod.Spec))
		if m != nil && (m.Spot == at || owner.isBatch) {
			m.setPod(pod)
			return // its grant is charged in its place
		}
		if _, unschedulable := pods.Unschedulable(pod); c.mayNeverBePlaced(&pod.Spec) || (unschedulable && !owner.deletesUngranted()) {
			return
		}
	} else if owner != nil && owner.phase == frozen {
		if owner.bound == nil {
			owner.bound = sets.New[string]()
		}
		owner.bound.Insert(pod.Name)
	}
	if at.Node < 0 {
		return
	}
	held := &packing.Shape{Request: c.RequestOf(&pod.Spec), Share: t.share}
	c.free.Take(at, held)
	granted := m != nil && (m.Spot == at || r.isDone(m.index))
	switch {
	case granted && m.charged == nil && !r.isDone(m.index) && (!deleting || r.shape.Eligible[at.Node]):
		held.Eligible = r.shape.Eligible
		m.charged = held
		m.setPod(pod)
	case deleting || (!granted && owner.deletesUngranted()):
		if owner != nil {
			owner.leaving = true
		}
		return
	}
	c.soon.Take(at, held)
	if controller := metav1.GetControllerOfNoCopy(pod); controller != nil && (controller.Kind == "DaemonSet" || controller.Kind == "Node") {
		c.empty.Take(at, held)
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
