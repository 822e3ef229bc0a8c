package jobstest

import (
	"errors"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jobkit/jobkit/internal/apiobject"
)

const quotaReserved = "QuotaReserved"

// EvictWorkload has Kueue preempt a job that is in a pod group: it stops every pod, and takes the quota back. [Start] admits the job again.
func EvictWorkload() Step {
	return func(run *Run) error {
		c := run.cluster
		for _, ref := range slices.SortedFunc(maps.Keys(run.records), compareRefs) {
			r := run.records[ref]
			workload, isCustom := r.object.(*unstructured.Unstructured)
			if !isCustom || apiobject.Condition(workload, quotaReserved).Status != metav1.ConditionTrue {
				continue
			}
			pending := metav1.Condition{Type: quotaReserved, Status: metav1.ConditionFalse, Message: "it was preempted", LastTransitionTime: metav1.NewTime(c.Now())}
			c.noteObject(run, "evicted", r)
			c.put(r, apiobject.WithCondition(workload, pending))
			for _, child := range run.children() {
				if !child.ended() {
					c.preempt(child)
				}
			}
			return nil
		}
		return errors.New("the job has no Workload that is admitted")
	}
}
