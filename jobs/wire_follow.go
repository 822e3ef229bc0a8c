package jobs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/internal/text"
)

// follow does what the plugins ask of the lifecycle and of the status. If any of that fails,
// the step stands as it was, and the wirings have only the error.
func follow(seen *reading, next *stepped, wired wirings) (*stepped, wirings) {
	if !next.followsSpec {
		if s, err := withPluginStatus(next.job.Status, wired.all, next.now); err == nil && len(wired.all) > 0 {
			next.job.Status = s
		}
		return next, wirings{}
	}
	if seen.readsFailed() {
		return next, wired
	}

	followed := ptr.To(*next)
	err := guard.Call(func() (err error) {
		outdated := markOutdated(seen, next, wired.all)
		starts := wired.err == nil && startsClock(next, wired.all)
		if outdated || starts {
			seen.spec.DelayStartTime = !starts
			if followed, err = step(seen); err != nil {
				return err
			}
		}
		if followed.job.Status, err = withPluginStatus(followed.job.Status, wired.all, next.now); err != nil {
			return err
		}
		wired.updates, err = listChildUpdates(followed, wired.all)
		return err
	})
	if err != nil {
		return next, wirings{err: err}
	}
	return followed, wired
}

// markOutdated flags the replicas that a plugin wants made anew, and reports whether there are any.
func markOutdated(seen *reading, next *stepped, wirings []Wiring) (marked bool) {
	for _, wiring := range wirings {
		if wiring.Outdated == nil {
			continue
		}
		for m := range next.members() {
			if m.isUnfinished() && wiring.Outdated(*m.child) {
				seen.replicas[m.Position].Outdated = true
				marked = true
			}
		}
	}
	return marked
}

// startsClock reports whether a job with no start time has a role whose turn has come, and that no plugin holds back.
func startsClock(next *stepped, wirings []Wiring) bool {
	return next.out.State.StartTime == nil && next.mayStart() && slices.ContainsFunc(next.roles, func(role Role) bool {
		return role.Size() > 0 && next.out.State.Roles[role.Name].Started && waitFor(wirings, role.Name) == nil
	})
}

// outdatedEvents tells of the children that this pass replaces at a plugin's request.
func outdatedEvents(next *stepped) []Event {
	if len(next.out.Outdated) == 0 {
		return nil
	}
	var names []string
	for _, m := range next.out.Outdated {
		names = append(names, next.job.ChildName(m.Role, m.Index))
	}
	return []Event{{Reason: "ReplicasOutdated", Message: text.Clip("replacing outdated replicas: "+strings.Join(names, ", "), maxEventMessage)}}
}

// listChildUpdates lists the updates that plugins ask for of running children.
func listChildUpdates(next *stepped, wirings []Wiring) ([]Update, error) {
	if !slices.ContainsFunc(wirings, func(wiring Wiring) bool { return wiring.Annotate != nil || wiring.Adjust != nil }) {
		return nil, nil
	}
	var updates []Update
	for m := range next.members() {
		child := m.child
		if !m.isUnfinished() || !child.isPeer() || child.Unmarked || child.Object == nil {
			continue
		}
		wanted, err := adjusted(*child, wirings)
		if err != nil {
			return nil, err
		}
		if wanted != child.Object {
			updates = append(updates, Update{Old: child.Object, New: wanted})
		}
	}
	return updates, nil
}

// adjusted returns a child's object as the plugins want it. That is the object itself if they want no change.
func adjusted(child Child, wirings []Wiring) (Object, error) {
	annotations := labels.Set(child.Object.GetAnnotations())
	for _, wiring := range wirings {
		if wiring.Adjust != nil {
			if changed := wiring.Adjust(child); changed != nil {
				child.Object = changed
				annotations = labels.Merge(annotations, changed.GetAnnotations())
			}
		}
		if wiring.Annotate != nil {
			annotations = labels.Merge(annotations, wiring.Annotate(child))
		}
	}
	if maps.Equal(child.Object.GetAnnotations(), annotations) {
		return child.Object, nil
	}
	if errs := apivalidation.ValidateAnnotations(annotations, field.NewPath("Annotate")); len(errs) > 0 {
		return nil, fmt.Errorf("annotating %s: %s", child.name(), check.Sorted(errs)[0].Error())
	}
	annotated := copyOf(child.Object)
	annotated.SetAnnotations(annotations)
	return annotated, nil
}
