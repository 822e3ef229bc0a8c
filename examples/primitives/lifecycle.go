package primitives

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/ownpods"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// keys are the labels that the CRD's pods have always had, and the annotation for the lifecycle's state.
var keys = ownpods.Keys{
	Job: "hpc.example.com/run", Role: "hpc.example.com/role", Index: "hpc.example.com/index",
	Attempt: "hpc.example.com/attempt", State: "hpc.example.com/lifecycle",
}

// jobOf describes a run to the runner.
func jobOf(run *MPIRun) ownpods.Job {
	spec := lifecycle.Spec{
		Roles: []lifecycle.Role{
			{Name: launcher, Replicas: 1, RestartPolicy: policy.RestartExitCode},
			{Name: worker, Replicas: run.Spec.Workers, RestartPolicy: policy.RestartExitCode, Coupled: true},
		},
		SuccessRules:          []policy.SuccessRule{{Roles: []string{launcher}}},
		Limits:                policy.Limits{Failures: run.Spec.BackoffLimit},
		ActiveDeadlineSeconds: run.Spec.ActiveDeadlineSeconds,
		CleanPodPolicy:        policy.CleanRunning,
	}
	// MPI cannot take one rank back, so whatever would restart one pod restarts all.
	spec.Overrides.Judge = func(member lifecycle.Member, result pods.Result) policy.Verdict {
		verdict := spec.Judge(member.Role, result)
		if verdict.Action == policy.RestartReplica {
			verdict.Action = policy.RestartJob
		}
		return verdict
	}
	return ownpods.Job{
		Object:  run,
		Spec:    spec,
		NewPod:  func(member lifecycle.Member) (*corev1.Pod, error) { return newPod(run, member) },
		Initial: stateInStatus(run),
		Amend:   func(pod *corev1.Pod, replica *lifecycle.Replica) { dropCountedFailure(run, pod, replica) },
	}
}
