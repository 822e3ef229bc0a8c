package jobstest

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/jobs"
)

// chaos stands between the controller and the cluster, as caches and a network do.
type chaos struct {
	cluster *Cluster
	// caches has one for each job, and then one for each kind in order of appearance.
	caches []*cache
	// strike, if set, takes over the call that countdown reaches.
	strike    func(do func() error) error
	countdown int
	// shared are the variables on which a job's running pods must agree.
	shared []string
	// crashed fails every call until the controller is started again.
	crashed bool
	// sabotage breaks the controller on purpose, to show that the checks can fail.
	// It returns a function to call at the end of the pass.
	sabotage func(engine.Store) (engine.Store, func())
}

// A cache follows one job, or all objects of one kind, from some way behind.
type cache struct {
	run  *Run
	kind schema.GroupVersionKind
	// changes is the history, of which the cache has taken in the first seen.
	changes []change
	seen    int
}

type change struct {
	job    *version
	record *record
	object jobs.Object
	gone   bool
}

var (
	errInjected    = errors.New("an injected fault")
	errCrashed     = errors.New("the controller has crashed")
	errUnavailable = apierrors.NewServiceUnavailable("injected")
	errTimeout     = apierrors.NewTimeoutError("injected", 0)
)

func (ch *chaos) call(do func() error) error {
	if ch.crashed {
		return errCrashed
	}
	if ch.countdown--; ch.strike != nil && ch.countdown < 0 {
		strike := ch.strike
		ch.strike = nil
		return strike(do)
	}
	return do()
}

func (ch *chaos) cacheOf(run *Run, kind schema.GroupVersionKind) *cache {
	i := slices.IndexFunc(ch.caches, func(c *cache) bool { return c.run == run && c.kind == kind })
	if i < 0 {
		i, ch.caches = len(ch.caches), append(ch.caches, &cache{run: run, kind: kind})
	}
	return ch.caches[i]
}

func (ch *chaos) jobChanged(run *Run) {
	c := ch.cacheOf(run, schema.GroupVersionKind{})
	c.changes = append(c.changes, change{job: run.version})
}

func (ch *chaos) objectChanged(r *record, object jobs.Object, gone bool) {
	c := ch.cacheOf(nil, keyOf(object).Kind)
	c.changes = append(c.changes, change{record: r, object: object, gone: gone})
}

func (ch *chaos) cachedJob(run *Run) *version {
	c := ch.cacheOf(run, schema.GroupVersionKind{})
	return c.changes[max(c.seen, 1)-1].job
}

func (ch *chaos) cached(kind schema.GroupVersionKind) []jobs.Object {
	c := ch.cacheOf(nil, kind)
	var objects []jobs.Object
	for _, change := range c.changes[:c.seen] {
		objects = slices.DeleteFunc(objects, func(o jobs.Object) bool { return o.GetUID() == change.object.GetUID() })
		if !change.gone {
			objects = append(objects, change.object)
		}
	}
	return objects
}

// move takes a cache forward or back, delivering the events that it passes going forward.
func (ch *chaos) move(c *cache, to int) {
	to = min(max(to, 0), len(c.changes))
	for _, change := range c.changes[min(c.seen, to):to] {
		if change.object != nil && change.record.run != nil {
			ch.cluster.engine.Saw(change.record.run.job.Owner.UID, change.object, change.gone)
			ch.cluster.noteShown(change)
		}
	}
	c.seen = to
}

func (ch *chaos) catchUp() {
	for _, c := range ch.caches {
		ch.move(c, len(c.changes))
	}
}
