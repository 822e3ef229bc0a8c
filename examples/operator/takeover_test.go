package main

import (
	"errors"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

// leave makes an object as another operator would have left it.
func (s site) leave(owner client.Object, apiVersion, kind, name, labels, rest string) {
	s.Helper()
	of, err := s.GroupVersionKindFor(owner)
	must(s, err)
	s.CreateYAML(s, s.namespace, fmt.Sprintf(
		`{apiVersion: %s, kind: %s, metadata: {name: %s, labels: {%s}, ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}]}, %s}`,
		apiVersion, kind, name, labels, of.GroupVersion(), of.Kind, owner.GetName(), owner.GetUID(), rest))
}

func (s site) leaveStatus(owner client.Object, text string) {
	s.Helper()
	must(s, s.Status().Patch(s.Context(), owner, client.RawPatch(types.MergePatchType, []byte(`{"status":`+text+`}`))))
}

const (
	leftPod    = `spec: {restartPolicy: Never, containers: [{name: main, image: trainer}]}`
	leftStatus = `{"startTime":"2025-01-01T00:00:00Z","replicaStatuses":{"Worker":{"active":1}},"conditions":[
		{"type":"Created","status":"True","reason":"Created","message":"m","lastUpdateTime":"2025-01-01T00:00:00Z","lastTransitionTime":"2025-01-01T00:00:00Z"},
		{"type":"Running","status":"True","reason":"Running","message":"m","lastUpdateTime":"2025-01-01T00:00:00Z","lastTransitionTime":"2025-01-01T00:00:00Z"}]}`
)

func testKubeflowTakeover(s site) {
	labels := func(kind, job, role string) string {
		return fmt.Sprintf(`training.kubeflow.org/operator-name: %s-controller, training.kubeflow.org/job-name: %s, training.kubeflow.org/replica-type: %s`, kind, job, role)
	}
	const first = `, training.kubeflow.org/replica-index: "0"`
	torch := s.torch("torch", 1)
	launched := &v1.MPIJob{ObjectMeta: s.meta("mpi"), Spec: mpi.Spec{ReplicaSpecs: jobstest.Specs{"Launcher": jobstest.Replicas(1, ""), "Worker": jobstest.Replicas(1, "")}}}
	torch.Spec.RunPolicy.CleanPodPolicy = jobs.CleanAll
	s.create(torch, launched)
	for _, role := range []string{"master", "worker"} {
		own := labels("pytorchjob", "torch", role) + first
		s.leave(torch, "v1", "Pod", "torch-"+role+"-0", own, leftPod)
		s.leave(torch, "v1", "Service", "torch-"+role+"-0", own, "spec: {clusterIP: None, selector: {"+own+"}}")
	}
	s.leave(launched, "v1", "Pod", "mpi-launcher", labels("mpijob", "mpi", "launcher"), leftPod)
	s.leave(launched, "v1", "Pod", "mpi-worker-0", labels("mpijob", "mpi", "worker")+first, leftPod)
	s.leave(launched, "v1", "ConfigMap", "mpi-config", "app: mpi", "data: {hostfile: old}")
	s.leave(launched, "v1", "ServiceAccount", "mpi-launcher", "app: mpi", "secrets: []")
	s.leaveStatus(torch, leftStatus)
	s.leaveStatus(launched, leftStatus)
	var told exitWhenTold
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{Exit: told.exit})
	before := s.Pods(s, s.namespace)

	s.operate()
	eventually(s, func() error {
		config := &corev1.ConfigMap{}
		if err := errors.Join(s.get("mpi-config", config), s.get("torch", torch)); err != nil {
			return err
		} else if config.Data["hostfile"] != "mpi-worker-0 slots=1\n" || torch.Status.ReplicaStatuses["Worker"].CreatedIndexes == "" {
			return fmt.Errorf("not taken over: %v, %v", config.Data, torch.Status)
		}
		return nil
	})
	for name, pod := range s.Pods(s, s.namespace) {
		if before[name] == nil || before[name].UID != pod.UID {
			s.Errorf("%s is new", name)
		}
	}

	must(s, s.Delete(s.Context(), before["torch-worker-0"]))
	if pod := s.replacement(before["torch-worker-0"]); fixture.Env(pod.Spec.Containers[0])["MASTER_ADDR"] != "torch-master-0" || s.get("torch", &corev1.Service{}) == nil {
		s.Errorf("the job's addressing changed: %v", pod.Spec)
	}
	for _, job := range []kinds.Job{torch, launched} {
		told.Store(job.GetName(), true)
		if got := s.await(job, status.Succeeded, ""); got.StartTime.Year() != 2025 || got.Failures > 0 {
			s.Errorf("got %+v", got)
		}
	}
}

func testMPIOperatorTakeover(s site) {
	const role = `{replicas: 1, template: {` + leftPod + `}}`
	s.CreateYAML(s, s.namespace, `{apiVersion: kubeflow.org/v2beta1, kind: MPIJob, metadata: {name: pi}, spec: {mpiReplicaSpecs: {Launcher: `+role+`, Worker: `+role+`}}}`)
	job := &v1.MPIJob{}
	must(s, s.get("pi", job))
	const labels = `training.kubeflow.org/operator-name: mpi-operator, training.kubeflow.org/job-name: pi, training.kubeflow.org/job-role: worker, training.kubeflow.org/replica-index: "0"`
	s.leave(job, "v1", "Pod", "pi-worker-0", labels, `spec: {hostname: pi-worker-0, subdomain: pi, restartPolicy: Never, containers: [{name: main, image: trainer}]}`)
	s.leave(job, "v1", "Service", "pi", "app: pi", "spec: {clusterIP: None, selector: {training.kubeflow.org/job-name: pi}}")
	s.leave(job, "v1", "Secret", "pi-ssh", "app: pi", "type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: theirs, ssh-publickey: theirs}")
	s.leave(job, "batch/v1", "Job", "pi-launcher", "app: pi", `spec: {template: {`+leftPod+`}}`)
	s.leaveStatus(job, leftStatus)
	launcher := &batchv1.Job{ObjectMeta: s.meta("pi-launcher")}
	s.leaveStatus(launcher, `{"startTime":"2025-01-01T00:00:00Z","active":1,"ready":1}`)
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	before := s.Pods(s, s.namespace)

	s.operate()
	eventually(s, func() error {
		if got := s.await(job, status.Running, ""); got.ReplicaStatuses["Launcher"].Ready != 1 {
			return fmt.Errorf("not taken over: %+v", got)
		}
		return nil
	})
	if now := s.Pods(s, s.namespace); len(now) != 1 || now["pi-worker-0"].UID != before["pi-worker-0"].UID {
		s.Errorf("the pods have changed: %v", now)
	}
	s.leaveStatus(launcher, `{"active":0,"ready":0,"succeeded":1,"completionTime":"2025-01-01T01:00:00Z",
		"conditions":[{"type":"SuccessCriteriaMet","status":"True"},{"type":"Complete","status":"True"}]}`)
	s.await(job, status.Succeeded, "")
}

func testJobSetTakeover(s site) {
	set := &v1alpha2.JobSet{ObjectMeta: s.meta("j"), Spec: jobset.Spec{
		ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1)}, FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 3},
	}}
	s.create(set)
	const labels = `jobset.sigs.k8s.io/jobset-name: j, jobset.sigs.k8s.io/replicatedjob-name: a, jobset.sigs.k8s.io/job-index: "0", jobset.sigs.k8s.io/restart-attempt: "2"`
	s.leave(set, "batch/v1", "Job", "j-a-0", labels, "spec: {template: {metadata: {labels: {"+labels+"}}, "+leftPod+"}}")
	s.leave(set, "v1", "Service", "j", "", "spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {jobset.sigs.k8s.io/jobset-name: j}}")
	s.leaveStatus(set, `{"restarts":2,"restartsCountTowardsMax":1}`)
	before, after := &batchv1.Job{}, &batchv1.Job{}
	must(s, s.get("j-a-0", before))

	var told exitWhenTold
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{Bound: true, Exit: told.exit})
	s.operate()
	s.await(set, status.Running, "")
	told.Store("j", true)
	got := s.await(set, status.Succeeded, "")
	if must(s, s.get("j-a-0", after)); after.UID != before.UID || set.Status.Restarts != 2 || got.Failures != 1 || set.Status.TerminalState != "Completed" {
		s.Errorf("got %+v", set.Status)
	}
}
