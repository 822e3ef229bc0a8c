package driver

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// Config describes a CRD to a driver. T is a pointer to its type, which must be in
// the manager's scheme and have the status subresource.
type Config[T client.Object] struct {
	// Name is the controller's, in managedBy and in events: "example.com/trainrun".
	Name string
	// Empty is needed only if T is an interface, as for a table of kinds. It is an object of the kind, with nothing set.
	Empty T
	// Describe returns the view of an object, with its stored status. It must not
	// change the object. The driver fills in Owner and Controller. If children are to name
	// another served version of the kind as their owner, set Owner.Kind.Version.
	Describe func(T) jobs.Job
	// SetStatus puts a status in an object, where Describe finds it.
	SetStatus func(T, status.Job)
	// Resolve, if set, completes the view from other objects, such as a shared template. What
	// it gets is cached and watched, so the job has a pass when that changes or arrives. After
	// an error the job stalls, and Describe's view alone still lets it be suspended or pass a
	// deadline. It must not change the object.
	Resolve func(object T, job jobs.Job, get Get) (jobs.Job, error)
	// Report, if set, puts status fields of your own in a copy of the object, once a pass. They are
	// stored in the same write as the job's status. The topology has every child.
	Report func(object T, t jobs.Topology)
	// Finalize, if set, cleans up outside the cluster when a job is deleted, which waits until it
	// succeeds. It may be called more than once, and the job's pods may still run. The finalizer
	// is Name, and takes permission to patch the job.
	Finalize func(ctx context.Context, object T) error
	// Watches are further sources of passes.
	Watches []source.Source

	// Namespace limits the driver's caches. Set it if the manager's cache has one.
	Namespace string
	// Workers is how many jobs are reconciled at once. The default is 64.
	Workers int
	// Queue, if set, admits and places the jobs, together with those of its other drivers.
	Queue *Queue
	// Supervisors, if set, lets the jobs restart in place and have a progress deadline. Several drivers can share it.
	Supervisors *Supervisors
	// OnTransition, if set, hears of each transition after it has been stored, so at
	// most once. It is called from many goroutines. Package metrics has some.
	OnTransition func(Transition)
	// OnPass, if set, hears of each pass over a job, and of the job's deletion. It is called
	// from many goroutines. Package metrics has one.
	OnPass func(Pass)
}

// Get reads an object into one of its Go type, which must be in the manager's scheme, or into
// an unstructured one with its kind set. The namespace is empty for a kind that has none.
type Get = func(key types.NamespacedName, into jobs.Object) error

// Transition is a job entering a state, or being deleted.
type Transition struct {
	// Owner is the job.
	Owner jobs.Owner
	// State is the state that it entered, unless Deleted is set.
	State status.State
	// Deleted is set once the job is gone.
	Deleted bool
}

// Pass is what one pass over a job found and did. It must not be changed.
type Pass struct {
	// Owner is the job.
	Owner jobs.Owner
	// Before and After are its stored status when the pass began and ended.
	Before, After status.Job
	// Incidents are the failures and disruptions that the pass has counted. Each is told at most once.
	Incidents []policy.Incident
	// Faults has the reason of each thing that went wrong, such as "Refused". Each is logged too.
	Faults []string
	// Released is set, with no status, if the job is deleted or is another controller's.
	Released bool
}

// View is the job that a driver decides on: Describe's view of an object, completed by Resolve.
// With Reported and Finalized, it lets package jobstest play an object as a driver would.
func (c Config[T]) View(object T, owner jobs.Owner, get Get) jobs.Job {
	job := c.Describe(object)
	owner.Kind.Version = cmp.Or(job.Owner.Kind.Version, owner.Kind.Version)
	job.Owner = owner
	job.Controller = c.Name
	if job.Labels == nil {
		job.Labels = object.GetLabels()
	}
	if job.Annotations == nil {
		job.Annotations = object.GetAnnotations()
	}
	if c.Resolve == nil || !job.Managed() {
		return job
	}
	var resolved jobs.Job
	err := guard.Call(func() (err error) {
		own := job
		own.Roles = slices.Clone(job.Roles)
		resolved, err = c.Resolve(object, own, get)
		return err
	})
	if err != nil {
		job.Unresolved = err
		return job
	}
	resolved.Owner = owner
	resolved.Controller = c.Name
	resolved.Status = job.Status
	return resolved
}

// Reported is a copy of an object with the topology's status, and with what Report makes of the topology.
// A topology with no time is only a status, and is not reported on.
func (c Config[T]) Reported(object T, t jobs.Topology) T {
	object = object.DeepCopyObject().(T)
	c.SetStatus(object, t.Job.Status)
	if c.Report != nil && !t.Now.IsZero() {
		c.Report(object, t)
	}
	return object
}

// Finalized calls Finalize, if there is one.
func (c Config[T]) Finalized(ctx context.Context, object T) error {
	if c.Finalize == nil {
		return nil
	}
	return guard.Call(func() error { return c.Finalize(ctx, object) })
}
