package driver

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/jobs"
)

// latest has the newest version of each job that was decoded or written. It spares
// a decoding on most passes, and a conflict while the cache is behind our own write.
type latest[T client.Object] struct {
	kind schema.GroupVersionKind
	jobs sync.Map
}

// remembered is what latest has of one job.
type remembered[T client.Object] struct {
	owner jobs.Owner
	// version is nil if only the owner is kept.
	version *decoded[T]
}

func (l *latest[T]) get(key types.NamespacedName) (job remembered[T], known bool) {
	stored, _ := l.jobs.Load(key)
	job, known = stored.(remembered[T])
	return job, known
}

func (l *latest[T]) put(version decoded[T]) {
	l.jobs.Store(client.ObjectKeyFromObject(version.object), remembered[T]{owner: jobs.OwnerOf(l.kind, version.object), version: &version})
}

// putName keeps only enough of a job to tell of its deletion.
func (l *latest[T]) putName(job client.Object) {
	l.jobs.Store(client.ObjectKeyFromObject(job), remembered[T]{owner: jobs.OwnerOf(l.kind, job)})
}

func (l *latest[T]) remove(key types.NamespacedName) (owner jobs.Owner, known bool) {
	stored, _ := l.jobs.LoadAndDelete(key)
	job, known := stored.(remembered[T])
	return job.owner, known
}

// succeeds reports whether an object has taken the name of another.
func (l *latest[T]) succeeds(object T) bool {
	job, known := l.get(client.ObjectKeyFromObject(object))
	return known && job.owner.UID != object.GetUID()
}

// atLeast returns the known version of an object, unless that is older than the given one.
func (l *latest[T]) atLeast(object client.Object) (version decoded[T], known bool) {
	job, _ := l.get(client.ObjectKeyFromObject(object))
	if job.version == nil || job.owner.UID != object.GetUID() {
		return version, false
	}
	return *job.version, isAtLeast(job.version.object.GetResourceVersion(), object.GetResourceVersion())
}
