package jobs

import (
	"maps"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/marks"
)

// unmarkedRecheck is how often a child that lacks its marks is looked at. No watch may report on it.
const unmarkedRecheck = 10 * time.Second

// listMarkings lists the updates that give children their owner and their labels back.
func listMarkings(state *jobState) []Update {
	var updates []Update
	for _, slot := range state.slotsWhere(func(slot *ledger.Slot) bool { return slot.Child().Troubled }) {
		child := state.child(slot)
		if !child.Unmarked || child.Gone || child.Object == nil {
			continue
		}
		if update := markAgain(state, child); !equality.Semantic.DeepEqual(update.Old, update.New) {
			updates = append(updates, update)
		}
	}
	return updates
}

// markAgain is the update that adopts a child, and gives it the labels of ours that it lacks.
func markAgain(state *jobState, child *Child) Update {
	job := state.job
	marked := copyOf(child.Object)
	marked.SetLabels(labels.Merge(replicaLabels(state, child), marked.GetLabels()))
	marks.Restore(marked, job.Selector(), job.Owner.Reference())
	return Update{Old: child.Object, New: marked}
}

// replicaLabels are the labels of ours, and not of its template, that a child would be made with.
func replicaLabels(state *jobState, child *Child) map[string]string {
	job, kind := state.job, state.job.ChildKind()
	if kind.JobLabel == "" {
		own := job.replicaSelector(child.Role, child.Index)
		// Without its label, a finished pod's attempt is a guess: a scale-down may have retired it.
		if !child.Ended {
			own[job.label(labelAttempt)] = strconv.Itoa(int(child.Attempt))
		}
		return own
	}

	// Only the kind knows its labels. It can build nothing from an invalid spec, and
	// may build a retired child with the labels of the current attempt.
	var own map[string]string
	if state.mode.may().followSpec && child.Attempt >= job.Status.Attempt(child.Role, child.Index) {
		_ = guard.Call(func() error { // without these labels, the child still gets the job's
			built, err := kind.Build(job, Replica{Role: child.Role, Index: child.Index, Attempt: child.Attempt}, func(*corev1.Pod) {})
			if err == nil {
				own = maps.Clone(built.GetLabels())
			}
			return err
		})
	}
	domain, _, _ := strings.Cut(kind.JobLabel, "/")
	maps.DeleteFunc(own, func(key, _ string) bool { return !strings.HasPrefix(key, domain+"/") })
	return own
}

// missingChildren names the children whose absence the pass rests on. If a wait for an old
// attempt ends, that is any index's.
func missingChildren(next *nextState) []Ref {
	seen := next.seen
	missing := func(slot *ledger.Slot) bool { return !slot.HasChild() && (slot.Created() || next.drained) }
	var refs []Ref
	for at := range seen.slotsWhere(missing) {
		refs = append(refs, Ref{Kind: seen.kind.Kind, Name: seen.childName(at)})
	}
	return refs
}
