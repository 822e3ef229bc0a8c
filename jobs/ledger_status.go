package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/status"
)

// Count returns each role's status as the children and the stored status show it.
// It records finished indexes and the roles whose turn has come, and judges no failure.
func Count(job Job, children []Child) map[string]status.Replicas {
	l := survey(job, children)
	if !job.Policy.Suspend {
		l.open(job.Policy)
	}
	return l.pack(job)
}

// survey is the ledger of a job as it stands, for the primitives.
func survey(job Job, children []Child) *ledger {
	l, _ := unpack(job, children) // damage is for Decide and status.Check to report
	if len(validateSizes(job)) == 0 {
		l.enrol(job)
	}
	l.note()
	return l
}

// unpack reads as much of the status as it can, and reports the rest.
func unpack(job Job, children []Child) (*ledger, error) {
	s := job.Status
	l := &ledger{restarts: s.Restarts, books: make([]book, 0, len(job.Roles))}
	for _, role := range job.Roles[:min(len(job.Roles), maxRoles)] {
		l.books = append(l.books, book{role: role})
	}
	if len(validateSizes(job)) == 0 {
		for i := range l.books {
			l.books[i].slots = make([]slot, 0, l.books[i].role.Span())
		}
	}

	var errs []error
	if min(s.Restarts, s.Failures, s.Disruptions) < 0 || max(s.Restarts, s.Failures, s.Disruptions) >= maxAttempt {
		errs = append(errs, errors.New("status: failures, disruptions or restarts is out of range"))
	}
	if len(s.ReplicaStatuses) > 4*maxRoles {
		return l, errors.New("status.replicaStatuses: too many roles")
	}
	for _, name := range slices.Sorted(maps.Keys(s.ReplicaStatuses)) {
		b := l.book(name)
		if b == nil {
			l.books = append(l.books, book{role: Role{Name: name}})
			b = &l.books[len(l.books)-1]
		}
		if b.listed {
			errs = append(errs, fmt.Errorf("status.replicaStatuses[%s]: the role is listed twice", name))
		} else if err := b.unpack(s.ReplicaStatuses[name]); err != nil {
			errs = append(errs, fmt.Errorf("status.replicaStatuses[%s]: %w", name, err))
		}
	}
	l.place(children)
	return l, errors.Join(errs...)
}

func (b *book) unpack(r status.Replicas) (err error) {
	b.listed, b.started, b.draining, b.failed = true, r.Started, r.Draining, min(max(r.Failed, 0), maxAttempt)
	each := func(set status.Indexes, mark func(*slot)) {
		for span, damage := range indexset.Ranges(string(set)) {
			if err = cmp.Or(err, damage); err != nil {
				return
			}
			b.at(span.Last)
			for index := span.First; index <= span.Last; index++ {
				mark(&b.slots[index])
			}
		}
	}
	each(r.Indexes, func(*slot) {})
	b.members = slices.Collect(r.Indexes.All())
	each(r.CreatedIndexes, func(s *slot) { s.created = true })
	each(r.SucceededIndexes, func(s *slot) { s.succeeded, s.created = true, false })
	each(r.FailedIndexes, func(s *slot) { s.failed, s.created = true, false })
	for _, retired := range r.Retired {
		each(retired.Indexes, func(s *slot) {
			if s.retired != 0 || retired.Count <= 0 || retired.Count >= maxAttempt {
				err = errors.New("retired lists an index twice, or a count that is out of range")
			}
			s.retired = retired.Count
		})
	}
	for _, delayed := range r.Delayed {
		each(delayed.Indexes, func(s *slot) {
			if s.notBefore != 0 {
				err = errors.New("delayed lists an index twice")
			}
			s.notBefore = max(delayed.Until.Unix(), 1)
		})
	}
	return err
}

// pack is the inverse of unpack, with the children counted.
func (l *ledger) pack(job Job) map[string]status.Replicas {
	var packed map[string]status.Replicas
	for i := range l.books {
		b := &l.books[i]
		if !b.listed {
			continue
		}
		r := b.pack()
		l.count(b, &r)
		r.Selector = job.roleSelectorText(b.role.Name)
		if packed == nil {
			packed = make(map[string]status.Replicas, len(l.books))
		}
		packed[b.role.Name] = r
	}
	return packed
}

func (b *book) pack() status.Replicas {
	var created, succeeded, failed indexset.Builder
	retired, delayed := groups[int32]{}, groups[int64]{}
	for i := range b.slots {
		s, index := &b.slots[i], int32(i)
		switch {
		case s.succeeded:
			succeeded.Add(index)
		case s.failed:
			failed.Add(index)
		case s.created:
			created.Add(index)
		case s.notBefore != 0:
			delayed.add(s.notBefore, index)
		}
		if s.retired > 0 {
			retired.add(s.retired, index)
		}
	}
	r := status.Replicas{
		Started: b.started, Draining: b.draining, Succeeded: succeeded.Len(), Failed: b.failed,
		Indexes:          status.IndexesOf(b.members...),
		CreatedIndexes:   status.Indexes(created.String()),
		SucceededIndexes: status.Indexes(succeeded.String()),
		FailedIndexes:    status.Indexes(failed.String()),
	}
	for _, count := range slices.Sorted(maps.Keys(retired)) {
		r.Retired = append(r.Retired, status.Retired{Count: count, Indexes: status.Indexes(retired[count].String())})
	}
	for _, until := range slices.Sorted(maps.Keys(delayed)) {
		r.Delayed = append(r.Delayed, status.Delayed{Until: metav1.NewTime(time.Unix(until, 0)), Indexes: status.Indexes(delayed[until].String())})
	}
	return r
}

func (l *ledger) count(b *book, r *status.Replicas) {
	for i := range b.slots {
		s := &b.slots[i]
		if s.seen.active {
			r.Active++
			if s.seen.deleting {
				r.Terminating++
			}
		}
		if s.seen.ready && l.sound(s) != nil {
			r.Ready++
		}
		if s.seen.suspended && l.sound(s) != nil {
			r.Suspended++
		}
	}
}

// groups collects indexes by a number that they share.
type groups[K int32 | int64] map[K]*indexset.Builder

func (g groups[K]) add(key K, index int32) {
	if g[key] == nil {
		g[key] = &indexset.Builder{}
	}
	g[key].Add(index)
}
