package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/jobkit/jobkit/jobs"
)

// api is an uncached client for any kind. Built-in kinds have their Go types and
// travel as protobuf; all others are unstructured, whatever the manager's scheme knows.
type api struct {
	client.WithWatch
	endpoints *endpoints

	mu           sync.Mutex
	priorities   map[string]int32
	prioritiesAt time.Time
}

// builtInScheme is shared by all drivers, and never changed. Programs add their own kinds to client-go's.
var builtInScheme = sync.OnceValues(func() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, clientgoscheme.AddToScheme(scheme)
})

func newAPI(mgr manager.Manager) (*api, error) {
	builtIn, err := builtInScheme()
	if err != nil {
		return nil, fmt.Errorf("making a scheme: %w", err)
	}
	httpClient := withWriteConnections(mgr.GetHTTPClient(), mgr.GetConfig())
	c, err := client.NewWithWatch(mgr.GetConfig(), client.Options{Scheme: builtIn, HTTPClient: httpClient, Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return nil, fmt.Errorf("making a client: %w", err)
	}
	return &api{WithWatch: c, endpoints: &endpoints{
		config: mgr.GetConfig(), http: httpClient, mapper: mgr.GetRESTMapper(), scheme: builtIn, byKind: map[schema.GroupVersionKind]endpoint{},
	}}, nil
}

func (a *api) newObject(kind schema.GroupVersionKind) client.Object {
	typed, _ := a.Scheme().New(kind)
	object, ok := typed.(client.Object)
	if !ok {
		object = &unstructured.Unstructured{}
	}
	object.GetObjectKind().SetGroupVersionKind(kind)
	return object
}

func (a *api) newList(kind schema.GroupVersionKind) client.ObjectList {
	kind.Kind += "List"
	typed, _ := a.Scheme().New(kind)
	list, ok := typed.(client.ObjectList)
	if !ok {
		list = &unstructured.UnstructuredList{}
	}
	list.GetObjectKind().SetGroupVersionKind(kind)
	return list
}

func metadataList(kind schema.GroupVersionKind) *metav1.PartialObjectMetadataList {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

// stub names an object in a call whose answer does not matter.
func stub(kind schema.GroupVersionKind, namespace, name string) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	object.SetGroupVersionKind(kind)
	return object
}

// tidy gives an object its kind, which decoding drops, and sheds what we never read.
func tidy(object jobs.Object, kind schema.GroupVersionKind) jobs.Object {
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetManagedFields(nil)
	return object
}

var podKind = corev1.SchemeGroupVersion.WithKind("Pod")

// pageSize bounds what one call of a live list costs the API server, and us.
const pageSize = 500

// eachPage lists objects a page at a time, into copies of an empty list.
func (a *api) eachPage(ctx context.Context, empty client.ObjectList, take func(jobs.Object), opts ...client.ListOption) error {
	for next := ""; ; {
		page := empty.DeepCopyObject().(client.ObjectList)
		if err := a.List(ctx, page, append(slices.Clip(opts), client.Limit(pageSize), client.Continue(next))...); err != nil {
			return err
		}
		err := meta.EachListItem(page, func(item runtime.Object) error {
			take(item.(jobs.Object))
			return nil
		})
		next = page.GetContinue()
		if err != nil || next == "" {
			return err
		}
	}
}

func (a *api) list(ctx context.Context, kind schema.GroupVersionKind, opts ...client.ListOption) (objects []jobs.Object, err error) {
	err = a.eachPage(ctx, a.newList(kind), func(object jobs.Object) { objects = append(objects, tidy(object, kind)) }, opts...)
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// events keeps only those about objects that are named after a job. A namespace may have any number of others.
func (a *api) events(ctx context.Context, job jobs.Owner, fields client.MatchingFields) (events []corev1.Event, err error) {
	take := func(object jobs.Object) {
		if event := object.(*corev1.Event); strings.HasPrefix(event.InvolvedObject.Name, job.Name+"-") {
			events = append(events, *event)
		}
	}
	err = a.eachPage(ctx, &corev1.EventList{}, take, client.InNamespace(job.Namespace), fields)
	return events, err
}

// lockedPatch is the merge patch from one version of an object to another. It
// applies only to that first version.
func lockedPatch(old, updated client.Object) (client.Patch, error) {
	data, err := client.MergeFromWithOptions(old, client.MergeFromWithOptimisticLock{}).Data(updated)
	return client.RawPatch(types.MergePatchType, data), err
}

func (a *api) update(ctx context.Context, update jobs.Update) error {
	patch, err := lockedPatch(update.Old, update.New)
	if err != nil {
		return err
	}
	target := stub(update.Old.GetObjectKind().GroupVersionKind(), update.Old.GetNamespace(), update.Old.GetName())
	if update.Status {
		return a.Status().Patch(ctx, target, patch)
	}
	return a.Patch(ctx, target, patch)
}

// priorityClasses are read at most once a minute. An operator that may not read
// them, which only gangs and the queue need, treats all as equal.
func (a *api) priorityClasses(ctx context.Context) (map[string]int32, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.prioritiesAt) < time.Minute {
		return a.priorities, nil
	}
	var classes schedulingv1.PriorityClassList
	if err := a.List(ctx, &classes); apierrors.IsForbidden(err) {
		log.FromContext(ctx).Info("all priority classes count as equal", "cause", err.Error())
	} else if err != nil {
		return nil, err
	}
	a.priorities, a.prioritiesAt = map[string]int32{}, time.Now()
	for _, class := range classes.Items {
		if a.priorities[class.Name] = class.Value; class.GlobalDefault {
			a.priorities[""] = class.Value
		}
	}
	return a.priorities, nil
}
