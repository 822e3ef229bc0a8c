package jobstest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// T is the part of *testing.T that this package uses.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Play submits a job to a new Cluster, starts its children until it runs or can get
// no further, and then takes the steps. If one fails, so does the test, with the
// timeline that led there.
func Play(t T, job jobs.Job, steps ...Step) *Run {
	t.Helper()
	run := NewCluster(Options{}).Submit(job)
	if err := run.Do(slices.Concat([]Step{startAll}, steps)...); err != nil {
		t.Fatalf("%v", err)
	}
	return run
}

// A Run is one job in a Cluster. Steps name its children without the job's name in
// front: "worker-1".
type Run struct {
	cluster *Cluster
	*version
	binding *binding
	// selector is the job's labels.
	selector map[string]string
	records  map[jobs.Ref]*record
	// drafts are the pods of the children that the last pass built, by name.
	drafts map[string]*corev1.Pod
	faults []*fault
	// countsAtRestart is the sum of the job's failures and disruptions as of its last whole restart.
	countsAtRestart int32
	events          []jobs.Event
	bans            []ban
	// breakage, if set, is a plugin that fails.
	breakage jobs.Plugin
	// deprived is set while an object that the job reads has been taken away.
	deprived bool

	due     bool
	wakesAt time.Time
	linger  bool
	// supervised is set once a child has run under the supervisor.
	supervised  bool
	terminating int
	// ending is set if a child's phase may be behind its containers.
	ending bool
}

// A version is a job as it was stored once.
type version struct {
	job  jobs.Job
	gone bool
	// object is the user's own, and edits are the steps that change its description. Both are
	// nil for a job that Object has not made.
	object jobs.Object
	edits  []func(*jobs.Job)
}

// Do takes steps, letting the controller come to rest before and after each. Its
// error has the timeline in it. Every write is also held to [status.Check] and no
// incident may be counted twice, nor a child deleted before status has retired it.
func (r *Run) Do(steps ...Step) error {
	c := r.cluster
	err := c.settle()
	for i := 0; err == nil && i < len(steps); i++ {
		if err = steps[i](r); err == nil {
			err = c.settle()
		}
	}
	if err != nil {
		return fmt.Errorf("%w\n\n%s", err, c.timeline)
	}
	return nil
}

// Job is the job as it is stored, or as it last was.
func (r *Run) Job() jobs.Job { return r.job }

// Status is the job's stored status.
func (r *Run) Status() status.Job { return r.job.Status }

// Events are the events that the job has had.
func (r *Run) Events() []jobs.Event { return slices.Clone(r.events) }

// Deleted reports whether the job's TTL has removed it.
func (r *Run) Deleted() bool { return r.gone }

// Children are the job's children, by role and index.
func (r *Run) Children() []jobs.Child {
	var children []jobs.Child
	for _, record := range r.children() {
		children = append(children, r.job.ReadChild(record.object))
	}
	return children
}

// Objects are the job's supporting objects, by kind and name. They must not be changed.
func (r *Run) Objects() []jobs.Object {
	var objects []jobs.Object
	for _, ref := range slices.SortedFunc(maps.Keys(r.records), compareRefs) {
		if record := r.records[ref]; record.pod == nil {
			objects = append(objects, record.object)
		}
	}
	return objects
}

// Pod is a copy of the pod that a child runs, or nil if there is no such child.
func (r *Run) Pod(child string) *corev1.Pod {
	record, err := r.child(child)
	if err != nil {
		return nil
	}
	pod := record.pod.DeepCopy()
	if stored, isPod := record.object.(*corev1.Pod); isPod {
		stored.ObjectMeta.DeepCopyInto(&pod.ObjectMeta)
	}
	return pod
}

// Awaited names the running children whose success the job, or one of its roles, waits for.
// It leaves out those whose program hangs, or waits for a restart in place.
func (r *Run) Awaited() []string {
	policy := r.job.Policy
	var names []string
	for _, record := range r.children() {
		rank, _ := r.job.Status.ReplicaStatuses[record.Role].Ranks.RankOf(record.Index)
		counts := func(rule jobs.SuccessRule) bool { return rule.Counts(record.Role, rank) }
		gates := func(d jobs.Dependency) bool {
			return d.Until == jobs.Complete && strings.EqualFold(d.After, record.Role)
		}
		role := r.job.Role(record.Role)
		named := func(rule jobs.SuccessRule) bool { return len(rule.Roles) > 0 && counts(rule) }
		if role.LongRunning || (role.Optional && !slices.ContainsFunc(policy.SuccessRules, named) && !slices.ContainsFunc(policy.StartOrder, gates)) {
			continue
		}
		awaited := len(policy.SuccessRules) == 0 || slices.ContainsFunc(policy.SuccessRules, counts) || slices.ContainsFunc(policy.StartOrder, gates)
		idle := record.process != nil && (record.process.state != protocol.Running || !record.process.quiet.IsZero())
		if awaited && record.running() && !idle && record.pod.Spec.RestartPolicy != corev1.RestartPolicyAlways && !r.job.Status.Finished() {
			names = append(names, r.short(record.object.GetName()))
		}
	}
	return names
}

func compareRefs(a, b jobs.Ref) int {
	return cmp.Or(cmp.Compare(a.Kind.Kind, b.Kind.Kind), cmp.Compare(a.Name, b.Name))
}

func (r *Run) children() []*record {
	children := make([]*record, 0, len(r.records))
	for _, record := range r.records {
		if record.pod != nil {
			children = append(children, record)
		}
	}
	slices.SortFunc(children, func(a, b *record) int {
		return cmp.Or(a.position-b.position, cmp.Compare(a.Index, b.Index), cmp.Compare(a.Role, b.Role))
	})
	return children
}

func (r *Run) child(name string) (*record, error) {
	for _, kind := range r.job.ChildKinds() {
		if record := r.records[jobs.Ref{Kind: kind.Kind, Name: r.job.Owner.Name + "-" + name}]; record != nil {
			return record, nil
		}
	}
	return nil, fmt.Errorf("%s has no child %q, only %q", r.job.Owner.Name, name, r.childNames())
}

// childNames leaves out those that are terminating.
func (r *Run) childNames() []string {
	var names []string
	for _, record := range r.children() {
		if record.object.GetDeletionTimestamp() == nil {
			names = append(names, r.short(record.object.GetName()))
		}
	}
	return names
}

func (r *Run) short(name string) string { return strings.TrimPrefix(name, r.job.Owner.Name+"-") }

// store makes a new version of the job with another status. The draft is the user's object
// with any changes to its own status fields, or nil.
func (r *Run) store(s status.Job, draft jobs.Object) {
	v := *r.version
	v.job.Status = s
	if r.binding == nil {
		r.publish(&v)
		return
	}
	v.object = r.binding.reported(cmp.Or(draft, v.object), jobs.Topology{Job: v.job})
	r.publish(r.described(v))
	if !equality.Semantic.DeepEqual(r.job.Status, s) {
		r.cluster.violate("the Config's Describe does not return the status that SetStatus stores: set the job's Status there")
	}
}

func (r *Run) publish(v *version) {
	c := r.cluster
	c.revision++
	if r.version == nil || v.job.Owner.Generation != r.job.Owner.Generation || r.job.Unresolved != nil {
		r.selector = v.job.Selector()
	}
	r.version, r.due, c.queueDue = v, true, true
	if c.chaos != nil {
		c.chaos.jobChanged(r)
	}
}

// describe is the job as a controller's Describe function would give it, with a
// last plugin that shows the kubelets each child's pod.
func (r *Run) describe(job jobs.Job) jobs.Job {
	if r.cluster.opts.Queue != nil {
		job = queue.Granted(job)
	}
	if r.breakage != nil {
		job.Plugins = append(slices.Clip(job.Plugins), r.breakage)
	}
	job.Supervisor = cmp.Or[jobs.Supervisor](job.Supervisor, supervisorOptions)
	job.Monitors = slices.Clone(job.Monitors)
	for i, monitor := range job.Monitors {
		job.Monitors[i] = r.witnessed(monitor)
	}
	clear(r.drafts)
	job.Plugins = append(slices.Clip(job.Plugins), jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
		return jobs.Wiring{Edit: func(d jobs.Draft) { r.drafts[r.job.ChildName(d.Role, d.Index)] = d.Pod }}, nil
	}))
	return job
}
