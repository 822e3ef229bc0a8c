package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/limits"
)

// Tally is what one pass does to count failed pods. Do it in the order of the fields,
// and stop at the first error.
type Tally struct {
	// Update are copies of the pods that need a number, with that number in the annotation.
	// Write each with an update, which is locked on the pod's resourceVersion.
	Update []*corev1.Pod
	// Count belongs in the job's status. Lock that write on the job's resourceVersion.
	Count int32
	// Counted are the pods that the stored count already includes. Delete a failed pod
	// only once it is listed here, which takes one more pass.
	Counted []*corev1.Pod
}

// CountOnce counts each failed pod exactly once, through crashes and stale caches, for a
// job whose status has room for nothing but one number. Pass that number as it was read,
// and every pod of the job whose failure counts, on every pass.
//
// It numbers the pods 1, 2, 3 and so on, in an annotation of your choice, and the count is
// the highest number given. A number is on its pod before it is in the status, so after
// a crash between the two writes the next pass finds it and does not count the pod again.
// The count stays when the pods go. A failure is missed only if somebody else deletes its
// pod before the count is stored.
//
// Only one reconciler may count for a job at a time, as under leader election.
func CountOnce(annotation string, stored int32, failed []*corev1.Pod) (Tally, error) {
	if problems := validation.IsQualifiedName(annotation); len(problems) > 0 {
		return Tally{}, fmt.Errorf(`the annotation %q must be a key such as "example.com/failure": %s`, annotation, problems[0])
	}
	if stored < 0 || stored >= limits.Count {
		return Tally{}, fmt.Errorf("the stored count must be between 0 and %d, not %d", limits.Count-1, stored)
	}
	failed = slices.DeleteFunc(slices.Clone(failed), func(pod *corev1.Pod) bool { return pod == nil })
	slices.SortFunc(failed, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	failed = slices.CompactFunc(failed, func(a, b *corev1.Pod) bool { return a == b })

	tally := Tally{Count: stored}
	var unnumbered []*corev1.Pod
	taken := map[int32]bool{}
	for _, pod := range failed {
		number, ok := indexset.Number(pod.Annotations[annotation], limits.Count)
		// Two pods get the same number if a cache had not shown the first one's yet.
		if !ok || number == 0 || taken[number] {
			unnumbered = append(unnumbered, pod)
			continue
		}
		taken[number] = true
		tally.Count = max(tally.Count, number)
		if number <= stored {
			tally.Counted = append(tally.Counted, pod)
		}
	}
	for _, pod := range unnumbered {
		tally.Count++
		pod = pod.DeepCopy()
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, annotation, strconv.Itoa(int(tally.Count)))
		tally.Update = append(tally.Update, pod)
	}
	return tally, nil
}
