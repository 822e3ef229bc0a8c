package lifecycle

import (
	"iter"
	"time"
)

// A View shows each index of a job with its replica.
type View struct {
	// Replicas are those that were given, in the same order, with what their supervisors, findings and a hold
	// make of them. If that changes nothing, it is the very list that was given.
	Replicas []Replica
	// Strays are the replicas that are Stray or Duplicate, in the order given.
	Strays []Member

	table *table
}

// Survey is the first half of [Step]. It places the replicas and decides nothing, so that
// you can look at the current ones before you give any a [Finding].
func Survey(spec Spec, state State, replicas []Replica, now time.Time) (View, error) {
	j, err := load(&spec, state, replicas, now)
	return j.view(), err
}

func (j *job) view() View { return View{Replicas: j.replicas, Strays: j.strays, table: &j.table} }

// Members yields each index that is wanted or has a replica, by role and then by index.
func (v View) Members() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		if v.table == nil {
			return
		}
		for r := range v.table.roles {
			slots := v.table.roles[r].slots
			for i := range slots {
				if (slots[i].wanted || slots[i].hasReplica()) && !yield(v.table.member(place{r, int32(i)})) {
					return
				}
			}
		}
	}
}

// InPlay counts the members for which [Member.InPlay] is true.
func (v View) InPlay() (count int) {
	if v.table == nil {
		return 0
	}
	for _, s := range v.table.all() {
		if s.inPlay() {
			count++
		}
	}
	return count
}

// Wants reports whether an index should have a replica.
func (v View) Wants(role string, index int32) bool {
	if v.table == nil {
		return false
	}
	at, known := v.table.locate(role, index)
	return known && v.table.slot(at).wanted
}

// Chosen lists a role's indexes if [Overrides.ScaleDown] has left gaps between them, and is otherwise nil.
func (v View) Chosen(role string) []int32 {
	if v.table == nil || v.table.find(role) < 0 {
		return nil
	}
	return v.table.roles[v.table.find(role)].chosen
}
