package jobs_test

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

// workers is a job named j with two workers.
func workers(policy jobs.RunPolicy) jobs.Job {
	return jobstest.NewJob(jobstest.Specs{"Worker": jobstest.Replicas(2, jobs.RestartExitCode)}, policy)
}

func Example() {
	plan, _ := jobs.Decide(workers(jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)}), jobs.Snapshot{Now: jobstest.Epoch()})

	fmt.Println(plan.Status.State(), "and again in", plan.RequeueAfter)
	fmt.Println("Service", plan.Ensure[0].Object.GetName())
	for _, pod := range plan.Create {
		fmt.Println("Pod", pod.GetName())
	}
	// Output:
	// Created and again in 1m0s
	// Service j
	// Pod j-worker-0
	// Pod j-worker-1
}

func ExampleRoles() {
	specs := map[string]jobs.ReplicaSpec{"worker": {}, "Helper": {}}
	roles, errs := jobs.Roles(field.NewPath("spec", "roles"), specs, jobs.Role{Name: "Master"}, jobs.Role{Name: "Worker"})
	fmt.Println(roles[0].Name, roles[0].Replicas)
	fmt.Println(errs[0])
	// Output:
	// Worker 1
	// spec.roles[Helper]: Unsupported value: "Helper": supported values: "Master", "Worker"
}

func ExampleValidate() {
	fmt.Println(jobs.Validate(workers(jobs.RunPolicy{BackoffLimit: ptr.To[int32](-1)}))[0])
	// Output: spec.runPolicy.backoffLimit: Invalid value: -1: must be at least 0
}

func ExampleValidateUpdate() {
	stored, edited := workers(jobs.RunPolicy{}), workers(jobs.RunPolicy{ManagedBy: "example.com/other"})
	fmt.Println(jobs.ValidateUpdate(stored, edited)[0].Field)
	// Output: spec.runPolicy.managedBy
}

func ExampleJob_ChildName() {
	job := workers(jobs.RunPolicy{})
	name := job.ChildName("Worker", 1)
	fmt.Println(name)
	fmt.Println(job.ParseChildName(name))
	// Output:
	// j-worker-1
	// Worker 1 true
}

func ExampleJob_RoleSelector() {
	job := workers(jobs.RunPolicy{})
	job.Owner.Kind.Kind, job.LabelPrefix = "TrainRun", "example.com"
	fmt.Println(job.Selector())
	fmt.Println(job.RoleSelector("Worker")["example.com/replica-type"])
	// Output:
	// map[example.com/job-name:j example.com/operator-name:trainrun-controller]
	// worker
}

func ExampleNewPod() {
	job := workers(jobs.RunPolicy{})
	pod := jobs.NewPod(job, jobs.Replica{Role: "Worker", Index: 1})
	jobs.AddEnv(&pod.Spec.Containers[0], jobs.Env("LEADER", job.Address("Worker", 0)))
	fmt.Println(pod.Name, pod.Spec.Subdomain, pod.Spec.RestartPolicy, pod.Spec.Containers[0].Env[0].Value)
	// Output: j-worker-1 j Never j-worker-0.j
}

func ExampleNewService() {
	service := jobs.NewService(workers(jobs.RunPolicy{}))
	fmt.Println(service.Name, service.Spec.ClusterIP, service.Spec.Selector["training.kubeflow.org/job-name"])
	// Output: j None j
}

func ExampleReadPod() {
	job := workers(jobs.RunPolicy{})
	child := jobs.ReadPod(job, jobstest.NewPod(job, "Worker", 1).Preempted(jobstest.Epoch()).Pod)
	fmt.Println(child.Role, child.Index, child.Result.Outcome, jobs.Judge(job, child).Action)
	// Output: Worker 1 Disruption RestartReplica
}

func ExamplePastDeadline() {
	start := jobstest.Epoch()
	policy, s := jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)}, status.Job{}.Start(start)
	fmt.Println(jobs.PastDeadline(policy, s, start.Add(45*time.Second)))
	// Output: false 15s
}

func ExamplePluginFunc() {
	job := workers(jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(t jobs.Topology) (jobs.Wiring, error) {
		leader := t.Job.Address("Worker", 0)
		return jobs.Wiring{Edit: func(d jobs.Draft) { jobs.AddEnv(d.Main(), jobs.Env("LEADER", leader)) }}, nil
	})}
	plan, _ := jobs.Decide(job, jobs.Snapshot{})
	fmt.Println(plan.Create[1].(*corev1.Pod).Spec.Containers[0].Env[0].Value)
	// Output: j-worker-0.j
}
