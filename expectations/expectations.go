// Package expectations remembers the creates and deletes that a controller has
// made and its cache has not shown yet, so that it does not make them again.
//
// Record a write before making it. Release it when the watch reports it, or when
// the call fails. Each expectation is for one named child, not a count, so a
// repeated or unrelated event releases nothing.
package expectations

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
)

// A Write is one create or delete. Make it with [Create] or [Delete].
type Write struct {
	kind, name string
	uid        types.UID
}

// Create is the creation of a child, which has no UID yet.
func Create(kind, name string) Write { return Write{kind: kind, name: name} }

// Delete is the deletion of a child. A successor of the same name is another child.
func Delete(child types.UID) Write { return Write{uid: child} }

// A Tracker holds the writes in flight for any number of owners. It is safe for
// concurrent use. Make one with [New].
type Tracker struct {
	clock clock.PassiveClock
	ttl   time.Duration

	mu      sync.Mutex
	expires map[types.UID]map[Write]time.Time
}

// New returns a Tracker that gives up on a write after ttl, in case its event is lost.
func New(clock clock.PassiveClock, ttl time.Duration) *Tracker {
	return &Tracker{clock: clock, ttl: ttl, expires: map[types.UID]map[Write]time.Time{}}
}

// Expect records a write that is about to be made.
func (t *Tracker) Expect(owner types.UID, write Write) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.expires[owner] == nil {
		t.expires[owner] = map[Write]time.Time{}
	}
	t.expires[owner][write] = t.clock.Now().Add(t.ttl)
}

// Release ends the wait for a write. It does nothing if there is none.
func (t *Tracker) Release(owner types.UID, write Write) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release(owner, write)
}

// Writes are writes in flight, each with the time until it expires.
type Writes map[Write]time.Duration

// Has reports whether a write is in flight.
func (w Writes) Has(write Write) bool { return w[write] > 0 }

// Creates is Has for a creation.
func (w Writes) Creates(kind, name string) bool { return w.Has(Create(kind, name)) }

// Deletes is Has for a deletion.
func (w Writes) Deletes(child types.UID) bool { return w.Has(Delete(child)) }

// Pending returns the owner's writes in flight. Call it before reading the cache: a
// write released in between is then still skipped.
func (t *Tracker) Pending(owner types.UID) Writes {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.clock.Now()
	pending := make(Writes, len(t.expires[owner]))
	for write, expiry := range t.expires[owner] {
		if left := expiry.Sub(now); left > 0 {
			pending[write] = left
		} else {
			t.release(owner, write)
		}
	}
	return pending
}

// Forget drops everything of an owner that has been deleted.
func (t *Tracker) Forget(owner types.UID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.expires, owner)
}

func (t *Tracker) release(owner types.UID, write Write) {
	delete(t.expires[owner], write)
	if len(t.expires[owner]) == 0 {
		delete(t.expires, owner)
	}
}
