package engine

import (
	"maps"
	"reflect"

	"github.com/jobkit/jobkit/jobs"
)

// fewestRemembered is the number of children from which their readings are kept between passes.
const fewestRemembered = 200

// readings keep what a large job's children were read as. Reading one takes a dozen looks at memory that no
// processor's cache holds, and most do not change between passes. A store replaces an object that changes.
type readings struct {
	// job is what they were read under.
	job      jobs.Job
	byObject map[jobs.Object]*keptReading
	pass     int
}

type keptReading struct {
	child jobs.Child
	// pass is the last in which the object was listed.
	pass int
}

// childrenAmong reads the objects that are the job's children. It keeps the readings of a cache's objects.
func (m *memo) childrenAmong(objects []jobs.Object, job *jobs.Job, live bool) []jobs.Child {
	children := make([]jobs.Child, 0, len(objects))
	if live || len(objects) < fewestRemembered || (job.Status.Finished() && job.Status.Total().Active == 0) {
		m.readings = nil
		for _, object := range objects {
			if child, claimed := readClaimed(job, object); claimed {
				children = append(children, child)
			}
		}
		return children
	}

	if m.readings == nil {
		m.readings = &readings{byObject: make(map[jobs.Object]*keptReading, len(objects))}
	}
	r := m.readings
	r.pass++
	current := readsAlike(&r.job, job)
	r.job = *job
	for _, object := range objects {
		kept := r.byObject[object]
		if kept == nil || !current {
			child, claimed := readClaimed(job, object)
			if !claimed {
				continue
			}
			if kept == nil {
				kept = &keptReading{}
				r.byObject[object] = kept
			}
			kept.child = child
		}
		kept.pass = r.pass
		children = append(children, kept.child)
	}
	if len(r.byObject) > len(children) {
		maps.DeleteFunc(r.byObject, func(_ jobs.Object, kept *keptReading) bool { return kept.pass != r.pass })
	}
	return children
}

func readClaimed(job *jobs.Job, object jobs.Object) (child jobs.Child, claimed bool) {
	controlled := job.Owner.Controls(object)
	if !controlled && !job.Claims(object) {
		return child, false
	}
	child = readChild(job, object)
	child.Unmarked = child.Unmarked || !controlled
	return child, true
}

// readsAlike reports whether two views of a job have the same data but for their counts, so that a child reads the same under both.
func readsAlike(a, b *jobs.Job) bool {
	return a.Owner == b.Owner && maps.Equal(a.Annotations, b.Annotations) && maps.Equal(a.Labels, b.Labels) &&
		reflect.DeepEqual(withoutCounts(a.Status), withoutCounts(b.Status)) && reflect.DeepEqual(&a.Policy, &b.Policy) && reflect.DeepEqual(a.Roles, b.Roles)
}
