package jobstest

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/protocol"
)

// FailStartCheck has the start check fail in a child, as if its program had not begun. Every other check passes at once.
func FailStartCheck(child string) Step {
	fail := onChild(child, "a failed start check in", func(c *Cluster, r *record) {
		r.suffer().disrupted = true
		r.process = nil
		c.report(r, func(pod *corev1.Pod) {
			setExited(pod, 1, reasonOf(1), c.clock.now)
			for _, container := range pod.Status.ContainerStatuses {
				container.State.Terminated.Message = protocol.Diagnosis{CheckFailed: true}.Message()
			}
		})
	})
	return func(run *Run) error {
		if run.job.Policy.StartCheck == nil {
			return errors.New("the job has no StartCheck")
		}
		return fail(run)
	}
}

// BreakDevice has the status of a running child's pod report one of its devices as unhealthy.
func BreakDevice(child string) Step {
	broken := []corev1.ResourceStatus{{Name: "example.com/gpu", Resources: []corev1.ResourceHealth{{ResourceID: "0", Health: corev1.ResourceHealthStatusUnhealthy}}}}
	return onChild(child, "an unhealthy device in", func(c *Cluster, r *record) {
		r.suffer().disrupted = true
		c.report(r, func(pod *corev1.Pod) {
			pod.Status.ContainerStatuses = slices.Clone(pod.Status.ContainerStatuses)
			for i := range pod.Status.ContainerStatuses {
				pod.Status.ContainerStatuses[i].AllocatedResourcesStatus = broken
			}
		})
	})
}

// WantRanks checks that the programs of a role with spares run in these children, in order of rank.
func WantRanks(children ...string) Step {
	return func(run *Run) error {
		for rank, name := range children {
			r, err := run.child(name)
			if err != nil {
				return err
			}
			if !r.isAlive() {
				return fmt.Errorf("want rank %d in %s, but no program runs there", rank, name)
			}
			if got := r.process.variables["JOB_RANK"]; got != fmt.Sprint(rank) {
				return fmt.Errorf("want rank %d in %s, but that has the rank %q", rank, name, got)
			}
		}
		return nil
	}
}
