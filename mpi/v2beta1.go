package mpi

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// withLauncherRetries is the policy of a job whose launcher is retried as a batch Job's pod is.
func withLauncherRetries(job jobs.Job) jobs.RunPolicy {
	policy := job.Policy
	policy.BackoffLimit = cmp.Or(policy.BackoffLimit, ptr.To[int32](6))
	if launcher := job.Role(Launcher); launcher.RestartPolicy == jobs.RestartNever && launcher.RunAs == nil && policy.OnFailure == "" {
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

// withMPIOperatorLabels returns the job with mpi-operator's labels and its one Service.
func (s *Spec) withMPIOperatorLabels(job jobs.Job) jobs.Job {
	job.Dialect = jobs.Dialect{OperatorName: "mpi-operator", OneServiceOnly: true}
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

// likeMPIOperator returns the job with mpi-operator's launcher Job, status, events and PodGroups.
func (s *Spec) likeMPIOperator(job jobs.Job) jobs.Job {
	job.Dialect.EventSource = "mpi-job-controller"
	job.Dialect.EventReasons = map[string]string{status.ReasonReplicaFailed: "MPIJobFailed"}
	job.Dialect.ReadsPhases = true
	job.Dialect.LeavesStoppedUncounted = true
	job.Dialect.MovesQueue = true
	job.Dialect.SkipsGangAdmission = true
	if i := slices.IndexFunc(job.Roles, func(role jobs.Role) bool { return role.Name == Launcher }); i >= 0 && s.fitsInJob() {
		job.Roles[i].RunAs = launcherJob()
	}
	return job
}

// fitsInJob is false for a launcher that is entered by its pod's name, which in a Job is random.
func (s *Spec) fitsInJob() bool { return s.Transport == SSH || !s.RunLauncherAsWorker }

func launcherJob() *jobs.ChildKind {
	kind := jobs.PodInJob()
	build := kind.Build
	kind.Build = func(job jobs.Job, replica jobs.Replica, edit func(*corev1.Pod)) (jobs.Object, error) {
		object, err := build(job, replica, edit)
		if err == nil {
			object.SetLabels(labels.Merge(object.GetLabels(), appLabel(job)))
		}
		return object, err
	}
	return kind
}
