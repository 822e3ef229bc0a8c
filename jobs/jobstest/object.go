package jobstest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
)

// Config is a driver.Config, whose package this one does not import.
type Config[T jobs.Object] interface {
	View(object T, owner jobs.Owner, get func(key types.NamespacedName, into jobs.Object) error) jobs.Job
	Reported(object T, t jobs.Topology) T
	Finalized(ctx context.Context, object T) error
}

// Object returns the job that an object of your own CRD is to a driver with this Config. Give
// it to [Play], [Stress] or [Cluster.Submit]. Each status is then stored in a copy of the
// object, which is described anew, as on a real cluster.
//
// The others are in the cluster from the start, as [Put] would have them.
func Object[T jobs.Object](config Config[T], object T, others ...jobs.Object) jobs.Job {
	b := &binding{
		first:  object,
		others: others,
		view: func(object jobs.Object, owner jobs.Owner, get func(types.NamespacedName, jobs.Object) error) jobs.Job {
			return config.View(object.(T), owner, get)
		},
		reported: func(object jobs.Object, t jobs.Topology) jobs.Object { return config.Reported(object.(T), t) },
		finalize: func(object jobs.Object) error { return config.Finalized(context.Background(), object.(T)) },
	}
	owner := jobs.OwnerOf(kindOf(object), object)
	owner.Kind.Group = cmp.Or(owner.Kind.Group, Owner().Kind.Group)
	return jobs.Job{Owner: owner, Plugins: []jobs.Plugin{b}}
}

// A binding ties a Run to an object of the user's. It travels to Submit as the job's one plugin.
type binding struct {
	first    jobs.Object
	others   []jobs.Object
	view     func(jobs.Object, jobs.Owner, func(types.NamespacedName, jobs.Object) error) jobs.Job
	reported func(jobs.Object, jobs.Topology) jobs.Object
	finalize func(jobs.Object) error
}

func (*binding) Wire(jobs.Topology) (jobs.Wiring, error) {
	return jobs.Wiring{}, errors.New("pass what jobstest.Object returns to Play, Stress or Submit as it is")
}

func bindingOf(job jobs.Job) *binding {
	if len(job.Plugins) != 1 {
		return nil
	}
	b, _ := job.Plugins[0].(*binding)
	return b
}

// bind makes the first version of a job that has an object.
func (r *Run) bind(b *binding, owner jobs.Owner) *version {
	r.binding = b
	for _, other := range b.others {
		r.cluster.putOther(owner.Namespace, other)
	}
	object := b.first.DeepCopyObject().(jobs.Object)
	object.SetNamespace(owner.Namespace)
	object.SetName(owner.Name)
	object.SetUID(owner.UID)
	return r.described(version{job: jobs.Job{Owner: owner}, object: object})
}

// described returns a version with its job made anew from its object and its edits.
func (r *Run) described(v version) *version {
	owner := v.job.Owner
	v.job = r.binding.view(v.object, owner, r.cluster.getOther)
	for _, edit := range v.edits {
		v.job.Roles = slices.Clone(v.job.Roles)
		edit(&v.job)
	}
	v.job.Owner = owner
	return &v
}

// Stored returns the object of a job that [Object] has made, as it is stored now. It must not
// be changed. It panics for any other job, or another type.
func Stored[T jobs.Object](run *Run) T { return run.object.(T) }

// EditObject changes the spec of a job that [Object] has made. Steps such as [Suspend] and
// [Scale] do not: they change what the object is described as, from then on.
func EditObject[T jobs.Object](edit func(T)) Step {
	return func(run *Run) error {
		stored, isBound := run.object.(T)
		if !isBound || run.gone {
			return fmt.Errorf("the job has no stored %T: make it with jobstest.Object", stored)
		}
		v := *run.version
		v.object = stored.DeepCopyObject().(jobs.Object)
		v.job.Owner.Generation++
		edit(v.object.(T))
		v.object.SetGeneration(v.job.Owner.Generation)
		run.cluster.note(run, "edited the spec")
		run.publish(run.described(v))
		return nil
	}
}

// Withdraw deletes the job, and all that it owns. It fails if the Config's Finalize does.
func Withdraw() Step {
	return func(run *Run) error {
		run.cluster.note(run, "deleted the job")
		return run.withdraw()
	}
}

func (r *Run) withdraw() error {
	if r.binding != nil {
		if err := r.binding.finalize(r.object.DeepCopyObject().(jobs.Object)); err != nil {
			return fmt.Errorf("finalizing the job: %w", err)
		}
	}
	gone := *r.version
	gone.gone = true
	r.publish(&gone)
	for _, ref := range slices.SortedFunc(maps.Keys(r.records), compareRefs) {
		if record := r.records[ref]; record.pod != nil || r.job.Owner.Controls(record.object) || apiobject.HasPlainOwner(record.object, r.job.Owner.UID) {
			r.cluster.remove(record)
		}
	}
	return nil
}
