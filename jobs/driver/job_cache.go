package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/jobs"
)

// A packedJob is a job as JSON, which takes a tenth of the memory that an unstructured object
// does. Unlike a typed watch, one of these does not stop at a job that cannot be decoded.
type packedJob struct {
	// Of the metadata, it has only the name, the UID and the version.
	metav1.PartialObjectMetadata
	content []byte
}

func pack(object jobs.Object) jobs.Object {
	raw, isRaw := object.(*unstructured.Unstructured)
	if !isRaw {
		return object
	}
	packed := &packedJob{}
	packed.ObjectMeta = identityOf(raw)
	packed.content, _ = json.Marshal(raw.Object) // it came as JSON
	return packed
}

func (p *packedJob) unpack() (*unstructured.Unstructured, error) {
	raw := &unstructured.Unstructured{}
	return raw, raw.UnmarshalJSON(p.content)
}

func identityOf(object metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion()}
}

// A jobCache has all the jobs of one kind, for their controller and for the queue.
type jobCache struct {
	kind    schema.GroupVersionKind
	watches *watches
	begun   sync.Once

	mu        sync.Mutex
	listeners []func(types.NamespacedName)
}

func newJobCache(api *api, kind schema.GroupVersionKind, namespace string) *jobCache {
	return &jobCache{kind: kind, watches: &watches{api: api, namespace: namespace, trim: pack}}
}

// listen has a function hear of each change from now on. The watch starts when it is first read.
func (c *jobCache) listen(ctx context.Context, changed func(types.NamespacedName)) {
	c.mu.Lock()
	c.listeners = append(c.listeners, changed)
	c.mu.Unlock()
	c.begun.Do(func() { c.watches.begin(ctx, c.tell) })
}

func (c *jobCache) tell(_ string, object jobs.Object, _ bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, listener := range c.listeners {
		listener(client.ObjectKeyFromObject(object))
	}
}

// get is nil for a job that the cache lacks.
func (c *jobCache) get(ctx context.Context, key types.NamespacedName) (*packedJob, error) {
	store, err := c.watches.store(ctx, c.kind, "")
	if err != nil {
		return nil, fmt.Errorf("watching every %s: %w", c.kind.Kind, err)
	}
	item, _, err := store.GetByKey(cache.NewObjectName(key.Namespace, key.Name).String())
	packed, _ := item.(*packedJob)
	return packed, err
}

func (c *jobCache) list(ctx context.Context) ([]*packedJob, error) {
	return everything[*packedJob](ctx, c.watches, c.kind)
}

// errBehind is a cache that has not shown some version that the API server has.
var errBehind = errors.New("the cache is behind")

// catchUp waits until the cache has every job as the API server has it now, or later.
func (c *jobCache) catchUp(ctx context.Context) error {
	const patience = 2 * time.Second
	var live []metav1.ObjectMeta
	err := c.watches.api.eachPage(ctx, metadataList(c.kind), func(object jobs.Object) {
		live = append(live, identityOf(object))
	}, client.InNamespace(c.watches.namespace))
	if err != nil {
		return fmt.Errorf("listing every %s: %w", c.kind.Kind, err)
	}
	shown := func(job metav1.ObjectMeta) bool {
		cached, _ := c.get(ctx, types.NamespacedName{Namespace: job.Namespace, Name: job.Name}) // after an error it is not shown
		return cached != nil && isAtLeast(cached.ResourceVersion, job.ResourceVersion)
	}
	err = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		live = slices.DeleteFunc(live, shown)
		return len(live) == 0, nil
	})
	if err != nil {
		return errBehind
	}
	return nil
}
