package primitives

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// specOf describes a run to the lifecycle.
func specOf(run *MPIRun, inPlace bool) lifecycle.Spec {
	spec := lifecycle.Spec{
		Roles: []lifecycle.Role{
			{Name: launcher, Replicas: 1, RestartPolicy: policy.RestartExitCode},
			{Name: worker, Replicas: run.Spec.Workers, RestartPolicy: policy.RestartExitCode, Coupled: true},
		},
		SuccessRules:          []policy.SuccessRule{{Roles: []string{launcher}}},
		Limits:                policy.Limits{Failures: run.Spec.BackoffLimit},
		ActiveDeadlineSeconds: run.Spec.ActiveDeadlineSeconds,
		CleanPodPolicy:        policy.CleanRunning,
		RestartInPlace:        inPlace,
	}
	// MPI cannot take one rank back, so whatever would restart one pod restarts all.
	spec.Overrides.Judge = func(member lifecycle.Member, result pods.Result) policy.Verdict {
		verdict := spec.Judge(member.Role, result)
		if verdict.Action == policy.RestartReplica {
			verdict.Action = policy.RestartJob
		}
		return verdict
	}
	return spec
}

// replicasOf reads each pod's place from its labels. A pod with no attempt is of the first.
func replicasOf(all []corev1.Pod) []lifecycle.Replica {
	replicas := make([]lifecycle.Replica, len(all))
	for i := range all {
		pod := &all[i]
		index, indexErr := strconv.ParseInt(pod.Labels[indexLabel], 10, 32)
		attempt, attemptErr := strconv.ParseInt(cmp.Or(pod.Labels[attemptLabel], "0"), 10, 32)
		replicas[i] = lifecycle.Replica{ID: pod.Name, Index: int32(index), Attempt: int32(attempt), Reading: pods.Read(pod, mainContainer)}
		if indexErr == nil {
			replicas[i].Role = pod.Labels[roleLabel]
		}
		replicas[i].Damaged = attemptErr != nil || replicas[i].Role == ""
	}
	return replicas
}
