package driver

import (
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
)

// unwatchedPoll is how often a job has a pass for an object that it reads and that cannot be watched.
const unwatchedPoll = 30 * time.Second

// reads are the objects that jobs read and do not own. A watch on each kind holds only the
// version of each object, so a kind with many large objects costs little. An object is read
// in full when a job first needs that version.
type reads struct {
	api       *api
	namespace string
	versions  *watches

	mu      sync.Mutex
	wake    func(job types.NamespacedName, after time.Duration)
	objects map[readKey]*read
	byJob   map[types.NamespacedName]sets.Set[readKey]
}

type readKey struct {
	kind schema.GroupVersionKind
	name types.NamespacedName
}

// A read is an object that some jobs have asked for. The object is nil until it has been found.
type read struct {
	readers sets.Set[types.NamespacedName]
	object  jobs.Object
}

func newReads(api *api, namespace string) *reads {
	return &reads{
		api:       api,
		namespace: namespace,
		versions:  &watches{api: api, namespace: namespace, versionsOnly: true},
		objects:   map[readKey]*read{},
		byJob:     map[types.NamespacedName]sets.Set[readKey]{},
	}
}

// begin lets the watches start. They wake each job that has read an object that changes.
func (r *reads) begin(ctx context.Context, wake func(job types.NamespacedName, after time.Duration)) {
	r.mu.Lock()
	r.wake = wake
	r.mu.Unlock()
	r.versions.begin(ctx, func(_ string, object jobs.Object, _ bool) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if read := r.objects[readKey{object.GetObjectKind().GroupVersionKind(), client.ObjectKeyFromObject(object)}]; read != nil {
			for job := range read.readers {
				wake(job, 0)
			}
		}
	})
}

// get returns an object, which must not be changed, and remembers that the job depends on it.
func (r *reads) get(ctx context.Context, job types.NamespacedName, key readKey, live bool) (jobs.Object, error) {
	mapping, err := r.api.RESTMapper().RESTMapping(key.kind.GroupKind(), key.kind.Version)
	if err != nil {
		r.wakeAfter(job, unwatchedPoll)
		return nil, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		key.name.Namespace = ""
	}
	// The job is entered first, so that no change comes between the read and the watch.
	cached := r.enter(job, key)

	version, err := r.versionOf(ctx, key)
	switch {
	case err != nil:
		r.wakeAfter(job, unwatchedPoll)
	case live:
	case version == "":
		return nil, apierrors.NewNotFound(mapping.Resource.GroupResource(), key.name.Name)
	case cached != nil && isAtLeast(cached.GetResourceVersion(), version):
		return cached, nil
	}

	object, err := r.fetch(ctx, key)
	if err != nil {
		return nil, err
	}
	r.keep(key, tidy(object, key.kind))
	return object, nil
}

// fetch reads a PodTemplate as JSON, because protobuf would drop a field that this build lacks, and not say so.
func (r *reads) fetch(ctx context.Context, key readKey) (jobs.Object, error) {
	object := r.api.newObject(key.kind)
	if _, isTemplate := object.(*corev1.PodTemplate); !isTemplate {
		return object, r.api.Get(ctx, key.name, object)
	}
	raw := &unstructured.Unstructured{}
	raw.SetGroupVersionKind(key.kind)
	if err := r.api.Get(ctx, key.name, raw); err != nil {
		return nil, err
	}
	return object, apiobject.CopyInto(object, raw)
}

func isAtLeast(version, other string) bool {
	order, err := resourceversion.CompareResourceVersion(version, other)
	return err == nil && order >= 0
}

// versionOf is an object's latest version that the watch has shown, or empty if it shows no such object.
func (r *reads) versionOf(ctx context.Context, key readKey) (string, error) {
	if r.namespace != "" && key.name.Namespace != "" && key.name.Namespace != r.namespace {
		return "", errors.New("that namespace is not watched")
	}
	store, err := r.versions.store(ctx, key.kind, "")
	if err != nil {
		return "", err
	}
	item, exists, err := store.GetByKey(cache.NewObjectName(key.name.Namespace, key.name.Name).String())
	if !exists {
		return "", err
	}
	return item.(jobs.Object).GetResourceVersion(), nil
}

func (r *reads) enter(job types.NamespacedName, key readKey) (cached jobs.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects[key] == nil {
		r.objects[key] = &read{readers: sets.New[types.NamespacedName]()}
	}
	if r.byJob[job] == nil {
		r.byJob[job] = sets.New[readKey]()
	}
	r.objects[key].readers.Insert(job)
	r.byJob[job].Insert(key)
	return r.objects[key].object
}

func (r *reads) keep(key readKey, object jobs.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if read := r.objects[key]; read != nil {
		read.object = object
	}
}

func (r *reads) wakeAfter(job types.NamespacedName, after time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.wake != nil {
		r.wake(job, after)
	}
}

// forget drops a job's dependence on objects, and those objects if no other job reads them.
func (r *reads) forget(job types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range r.byJob[job] {
		if r.objects[key].readers.Delete(job).Len() == 0 {
			delete(r.objects, key)
		}
	}
	delete(r.byJob, job)
}
