package engine

import (
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// strangerPatience is how long sightings are kept for an owner that has had no pass. It
// may be a job that has been deleted, or one of another controller's.
const strangerPatience = 10 * time.Minute

// sightings keep what a watch has shown of children, in case they have gone by the next pass.
type sightings struct {
	clock clock.PassiveClock

	mu      sync.Mutex
	byOwner map[types.UID]*sighted
	swept   time.Time
}

type sighted struct {
	// results are the last versions of the children that have ended.
	results map[types.UID]jobs.Object
	// vanished are the children that left the cache unfinished and unannounced, as one does
	// that loses its labels.
	vanished sets.Set[jobs.Ref]
	// expires is zero for a job that has passes.
	expires time.Time
	// forgotten is set for a job that has been deleted, whose children are about to be.
	forgotten bool
}

func newSightings(clock clock.PassiveClock) *sightings {
	return &sightings{clock: clock, byOwner: map[types.UID]*sighted{}}
}

func (s *sightings) of(owner types.UID) *sighted {
	if s.byOwner[owner] == nil {
		s.byOwner[owner] = &sighted{results: map[types.UID]jobs.Object{}, vanished: sets.New[jobs.Ref]()}
	}
	return s.byOwner[owner]
}

func (s *sightings) addResult(owner types.UID, object jobs.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.of(owner).results[object.GetUID()] = object
}

func (s *sightings) addVanished(owner types.UID, ref jobs.Ref) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.of(owner).vanished.Insert(ref)
}

// addForUnknownJob keeps any object that has gone, since only its job can tell whether it has a result.
func (s *sightings) addForUnknownJob(owner types.UID, object jobs.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep()
	if seen := s.of(owner); !seen.forgotten {
		seen.results[object.GetUID()] = object
		seen.expires = s.clock.Now().Add(strangerPatience)
	}
}

func (s *sightings) forget(owner types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep()
	delete(s.byOwner, owner)
	s.of(owner).forgotten = true
	s.of(owner).expires = s.clock.Now().Add(strangerPatience)
}

func (s *sightings) sweep() {
	now := s.clock.Now()
	if now.Sub(s.swept) < time.Minute {
		return
	}
	s.swept = now
	maps.DeleteFunc(s.byOwner, func(_ types.UID, seen *sighted) bool { return !seen.expires.IsZero() && now.After(seen.expires) })
}

// unrecorded returns the children whose result a watch has shown and status lacks. It drops all others.
func (s *sightings) unrecorded(job *jobs.Job) []jobs.Child {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := s.byOwner[job.Owner.UID]
	if seen == nil {
		return nil
	}
	seen.expires = time.Time{}
	var children []jobs.Child
	for uid, object := range seen.results {
		if child, news := unrecordedResult(job, object); news {
			children = append(children, child)
		} else {
			delete(seen.results, uid)
		}
	}
	if len(seen.results)+len(seen.vanished) == 0 {
		delete(s.byOwner, job.Owner.UID)
	}
	return children
}

func unrecordedResult(job *jobs.Job, object jobs.Object) (child jobs.Child, news bool) {
	if job.Status.Finished() || !job.HasChildKind(refOf(object).Kind) || object.GetNamespace() != job.Owner.Namespace {
		return child, false
	}
	child = readChild(job, object)
	if child.Result == nil || child.Damage != "" || attemptIsGuessed(job, child) {
		return child, false
	}
	retired := child.Attempt < job.Status.Attempt(child.Role, child.Index)
	return child, !retired && !job.Status.ReplicaStatuses[child.Role].SucceededIndexes.Has(child.Index)
}

// attemptIsGuessed reports whether a child has its attempt from status. That is right only
// for one that exists now: an older one would be taken for its own replacement.
func attemptIsGuessed(job *jobs.Job, child jobs.Child) bool {
	if !child.Unmarked {
		return false
	}
	bare := *job
	bare.Status = status.Job{}
	return readChild(&bare, child.Object).Attempt != child.Attempt
}

// vanished returns the children that must be looked for by name.
func (s *sightings) vanished(owner types.UID) []jobs.Ref {
	s.mu.Lock()
	defer s.mu.Unlock()
	if seen := s.byOwner[owner]; seen != nil {
		return seen.vanished.UnsortedList()
	}
	return nil
}

// settle ends the search for a child, which has gone or is in the cache again.
func (s *sightings) settle(owner types.UID, ref jobs.Ref) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if seen := s.byOwner[owner]; seen != nil {
		seen.vanished.Delete(ref)
	}
}
