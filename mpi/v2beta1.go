package mpi

import (
	"cmp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

// withLauncherRetries is the policy of a job whose launcher mpi-operator would run as a batch Job.
func withLauncherRetries(job jobs.Job) jobs.RunPolicy {
	policy := job.Policy
	policy.BackoffLimit = cmp.Or(policy.BackoffLimit, ptr.To[int32](6))
	if job.Role(Launcher).RestartPolicy == jobs.RestartNever && policy.OnFailure == "" {
		policy.FailureRules = append(slices.Clip(policy.FailureRules), jobs.FailureRule{Name: "launcher-retries", Roles: []string{Launcher}, Action: jobs.RestartReplica})
	}
	return policy
}

// warnOfUncountedWorkers tells of a Worker that has no replicas only because it does not say how many.
func (s *Spec) warnOfUncountedWorkers(jobs.Topology) (jobs.Wiring, error) {
	for name, role := range s.ReplicaSpecs {
		if strings.EqualFold(name, Worker) && role.Replicas == nil {
			return jobs.Wiring{Warnings: []string{specsPath.Key(name).Child("replicas").String() + " is 0 if unset, so the job has no workers: set it"}}, nil
		}
	}
	return jobs.Wiring{}, nil
}

// asMPIOperator returns the job with mpi-operator's labels, and able to carry on with its launcher.
func (s *Spec) asMPIOperator(job jobs.Job) jobs.Job {
	job.Dialect = jobs.Dialect{OperatorName: "mpi-operator", StandIn: readLauncherJob, OneServiceOnly: true}
	for i := range job.Roles {
		if job.Roles[i].Name == Worker && s.RunLauncherAsWorker {
			job.Roles[i].FirstIndexLabel = 1
		}
	}
	job.Plugins = append(job.Plugins, jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
		return jobs.Wiring{Edit: func(d jobs.Draft) {
			d.Pod.Labels["training.kubeflow.org/job-role"] = strings.ToLower(d.Role)
			if d.Role == Launcher && s.RunLauncherAsWorker {
				d.Pod.Labels["training.kubeflow.org/replica-index"] = "0"
			}
		}}, nil
	}))
	return job
}

// LauncherJob names the batch Job in which mpi-operator runs a job's launcher. To take such a
// job over, put it in the job's Reads, and set [Options.MPIOperatorLabels].
func LauncherJob(job string) jobs.Ref {
	return jobs.Ref{Kind: batchv1.SchemeGroupVersion.WithKind("Job"), Name: job + "-launcher"}
}

// readLauncherJob has mpi-operator's Job stand for the launcher's first attempt.
func readLauncherJob(job jobs.Job, object jobs.Object) (jobs.Child, bool) {
	batch, isJob := object.(*batchv1.Job)
	if !isJob || batch.Name != LauncherJob(job.Owner.Name).Name {
		return jobs.Child{}, false
	}
	child := jobs.Child{Role: Launcher, Deleting: batch.DeletionTimestamp != nil}
	if result, _ := pods.JobEnding(batch); pods.JobTerminal(batch) {
		// A Job that has failed has used up its retries, so no other launcher is to be tried.
		result.CannotStart = result.Outcome == pods.Failure
		child.Result = &result
	}
	child.Ended = child.Result != nil
	child.Active = !child.Ended
	// Nobody is left to resume one that mpi-operator has suspended.
	if child.Result == nil && (child.Deleting || ptr.Deref(batch.Spec.Suspend, false)) {
		child.Result = &pods.Result{Outcome: pods.Disruption, Reason: pods.ReasonDeleted}
	}
	child.Ready = child.Result == nil && ptr.Deref(batch.Status.Ready, 0) > 0
	return child, true
}
