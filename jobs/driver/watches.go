package driver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/jobs"
)

const (
	ownerIndex = "owner"
	// probeTimeout bounds the first call for a kind, which other jobs that need the kind wait for.
	probeTimeout = 10 * time.Second
)

// ownerKey is an object's key in ownerIndex. The UID is empty for one with no controller. An
// owner reference means nothing across namespaces.
func ownerKey(namespace string, controller types.UID) string {
	return namespace + "/" + string(controller)
}

// watches are informers that start when they are first read. Their objects are
// handed out as they are, never copied.
type watches struct {
	api       *api
	namespace string
	// versionsOnly keeps nothing of an object but its name, UID and version.
	versionsOnly bool
	// trim, if set, returns what is kept of an object. It may be given its own result.
	trim func(jobs.Object) jobs.Object
	// matters, if set, says which changes to an object are told.
	matters func(before, after jobs.Object) bool

	mu sync.Mutex
	// run starts an informer for the life of the controller.
	run     func(cache.Controller)
	changed func(selector string, object jobs.Object, gone bool)
	all     map[watchKey]*informer
}

type watchKey struct {
	kind     schema.GroupVersionKind
	selector string
}

type informer struct {
	mu         sync.Mutex
	store      cache.Indexer
	controller cache.Controller
	// refusal is the API server's, if it has refused the informer's latest call. An informer
	// tries again for ever in silence, while its store goes stale.
	refusal atomic.Pointer[error]
	// hung is the error of a first call that got no answer, and hungAt its time.
	hung   error
	hungAt time.Time
}

// record notes how one of the informer's calls has ended. Only a watch that opens ends a refusal.
func (i *informer) record(err error, isWatch bool) {
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		i.refusal.Store(&err)
	} else if err == nil && isWatch {
		i.refusal.Store(nil)
	}
}

// synced returns an error if the store cannot be relied on.
func (i *informer) synced(context.Context) (bool, error) {
	if refusal := i.refusal.Load(); refusal != nil {
		return false, *refusal
	}
	return i.controller.HasSynced(), nil
}

// begin lets informers start. They call changed once their store shows the change.
func (w *watches) begin(ctx context.Context, changed func(selector string, object jobs.Object, gone bool)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.run = func(controller cache.Controller) { go controller.RunWithContext(ctx) }
	w.changed, w.all = changed, map[watchKey]*informer{}
}

// store returns the synced cache of the objects of a kind that a selector matches.
func (w *watches) store(ctx context.Context, kind schema.GroupVersionKind, selector string) (cache.Indexer, error) {
	w.mu.Lock()
	key := watchKey{kind, selector}
	if w.all != nil && w.all[key] == nil {
		w.all[key] = &informer{}
	}
	inf := w.all[key]
	w.mu.Unlock()
	if inf == nil {
		return nil, errors.New("the driver's Source has not been started: pass it to the controller's WatchesRawSource")
	}

	if err := w.startOnce(ctx, inf, key); err != nil {
		return nil, err
	}
	if synced, err := inf.synced(ctx); synced || err != nil {
		return inf.store, err
	}
	if err := wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, time.Minute, true, inf.synced); err != nil {
		return nil, fmt.Errorf("waiting for the cache: %w", err)
	}
	return inf.store, nil
}

// startOnce lets one kind that does not answer cost one pass a wait, and not every job's.
func (w *watches) startOnce(ctx context.Context, inf *informer, key watchKey) error {
	inf.mu.Lock()
	defer inf.mu.Unlock()
	if inf.controller != nil {
		return nil
	}
	if time.Since(inf.hungAt) < time.Minute {
		return inf.hung
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	err := w.start(ctx, inf, key)
	if errors.Is(err, context.DeadlineExceeded) {
		inf.hung = err
		inf.hungAt = time.Now()
	}
	return err
}

func (w *watches) start(ctx context.Context, inf *informer, key watchKey) error {
	selector, err := labels.Parse(key.selector)
	if err != nil {
		return err
	}
	options := func(raw metav1.ListOptions) client.ListOption {
		return &client.ListOptions{Namespace: w.namespace, LabelSelector: selector, Limit: raw.Limit, Continue: raw.Continue, Raw: &raw}
	}
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
			list := w.newList(key.kind)
			err := w.api.List(ctx, list, options(raw))
			inf.record(err, false)
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
			opened, err := w.api.Watch(ctx, w.newList(key.kind), options(raw))
			inf.record(err, true)
			return opened, err
		},
	}
	// Asking first starts no informer for a kind that is not served, or not to us.
	if _, err := source.ListWithContext(ctx, metav1.ListOptions{Limit: 1, ResourceVersion: "0", FieldSelector: "metadata.name=-"}); err != nil {
		return err
	}

	if w.trim != nil {
		source.ListWithContextFunc = inPages(source.ListWithContextFunc, func(object jobs.Object) jobs.Object { return w.keep(object, key.kind) })
	}
	inf.refusal.Store(nil)
	store, controller := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source, ObjectType: w.newObject(key.kind),
		Handler: handler{matters: w.matters, changed: func(object jobs.Object, gone bool) { w.changed(key.selector, object, gone) }},
		Indexers: cache.Indexers{ownerIndex: func(object any) ([]string, error) {
			indexed := object.(jobs.Object)
			return []string{ownerKey(indexed.GetNamespace(), controllerOf(indexed).UID)}, nil
		}},
		Transform: func(object any) (any, error) {
			if object, ok := object.(jobs.Object); ok {
				return w.keep(object, key.kind), nil
			}
			return object, nil
		},
	})
	inf.store, inf.controller = store.(cache.Indexer), controller
	w.run(controller)
	return nil
}

func (w *watches) keep(object jobs.Object, kind schema.GroupVersionKind) jobs.Object {
	tidy(object, kind)
	if partial, ok := object.(*metav1.PartialObjectMetadata); ok {
		partial.ObjectMeta = identityOf(partial)
	}
	if w.trim != nil {
		return w.trim(object)
	}
	return object
}

func everything[T jobs.Object](ctx context.Context, w *watches, kind schema.GroupVersionKind) ([]T, error) {
	cache, err := w.store(ctx, kind, "")
	if err != nil {
		return nil, fmt.Errorf("listing every %s: %w", kind.Kind, err)
	}
	return itemsAs[T](cache.List()), nil
}

func (w *watches) newObject(kind schema.GroupVersionKind) client.Object {
	if w.versionsOnly {
		return &metav1.PartialObjectMetadata{}
	}
	return w.api.newObject(kind)
}

func (w *watches) newList(kind schema.GroupVersionKind) client.ObjectList {
	if w.versionsOnly {
		return metadataList(kind)
	}
	return w.api.newList(kind)
}

// handler adapts a function to an informer's untyped events.
type handler struct {
	changed func(object jobs.Object, gone bool)
	matters func(before, after jobs.Object) bool
}

func (h handler) OnAdd(object any, _ bool) { h.changed(object.(jobs.Object), false) }

func (h handler) OnUpdate(before, after any) {
	old, updated := before.(jobs.Object), after.(jobs.Object)
	if old.GetUID() != updated.GetUID() || controllerOf(old).UID != controllerOf(updated).UID {
		h.changed(old, true)
	}
	if h.matters == nil || h.matters(old, updated) {
		h.changed(updated, false)
	}
}

func (h handler) OnDelete(object any) {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	if object, ok := object.(jobs.Object); ok {
		h.changed(object, true)
	}
}

// controllerOf is the zero value for an object that has no controller.
func controllerOf(object jobs.Object) metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return *owner
	}
	return metav1.OwnerReference{}
}

// itemsAs gives an informer's items their type.
func itemsAs[T jobs.Object](items []any) []T {
	objects := make([]T, len(items))
	for i, item := range items {
		objects[i] = item.(T)
	}
	return objects
}
