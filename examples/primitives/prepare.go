package primitives

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/gang"
)

// prepare makes the objects that a new run's pods need, and reports whether Volcano has admitted its gang.
func (r *Reconciler) prepare(ctx context.Context, run *MPIRun) (admitted bool, err error) {
	if run.Status.StartTime != nil {
		return true, nil
	}
	objects, err := supportingObjects(run)
	if err != nil {
		return false, err
	}
	for _, object := range objects {
		if err := client.IgnoreAlreadyExists(r.Runner.Client.Create(ctx, object)); err != nil {
			return false, err
		}
	}
	podGroup := podGroupOf(run)
	if err := r.Runner.Live.Get(ctx, client.ObjectKeyFromObject(podGroup), podGroup); err != nil {
		return false, err
	}
	admitted, why := gang.Volcano().Admits(podGroup)
	if admitted {
		return true, nil
	}
	conditions := states.Enter(run.Status.Conditions, "Pending", gang.ReasonNotAdmitted, why, run.Generation, r.Runner.Clock.Now())
	return false, r.report(ctx, run, MPIRunStatus{Conditions: conditions})
}
