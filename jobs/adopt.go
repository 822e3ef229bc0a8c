package jobs

import (
	"maps"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs/lifecycle"
)

// unmarkedRecheck is how often a child that lacks its marks is looked at. No watch may report on it.
const unmarkedRecheck = 10 * time.Second

// listMarkings lists the updates that give children their owner and their labels back.
func listMarkings(next *stepped) []Update {
	var updates []Update
	for _, m := range next.unsettled {
		child := m.child
		if !child.Unmarked || child.Gone || child.Object == nil {
			continue
		}
		if update := markAgain(next, child); !equality.Semantic.DeepEqual(update.Old, update.New) {
			updates = append(updates, update)
		}
	}
	return updates
}

// markAgain is the update that adopts a child, and gives it the labels of ours that it lacks.
func markAgain(next *stepped, child *Child) Update {
	job := next.job
	marked := copyOf(child.Object)
	marked.SetLabels(labels.Merge(replicaLabels(next, child), marked.GetLabels()))
	apiobject.RestoreMarks(marked, job.Selector(), job.Owner.Reference())
	return Update{Old: child.Object, New: marked}
}

// replicaLabels are the labels of ours, and not of its template, that a child would be made with.
func replicaLabels(next *stepped, child *Child) map[string]string {
	job, kind := next.job, next.job.ChildKind()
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
	if next.followsSpec && child.Attempt >= job.Status.Attempt(child.Role, child.Index) {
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

// missingChildren names the children whose absence the step rests on.
func missingChildren(next *stepped) []Ref {
	var refs []Ref
	for _, m := range ptr.Deref(next.out.Need, lifecycle.Need{}).Missing {
		kind, name := next.job.KindOf(m.Role), next.job.ChildName(m.Role, m.Index)
		refs = append(refs, Ref{Kind: kind.Kind, Name: name})
		if kind.onePod {
			refs = append(refs, Ref{Kind: podKind, Name: name})
		}
	}
	return refs
}
