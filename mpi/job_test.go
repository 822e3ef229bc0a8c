package mpi_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

func withWorkers(n int32, spec mpi.Spec) *mpi.Spec {
	spec.ReplicaSpecs = Specs{"Launcher": Replicas(1, ""), "Worker": Replicas(n, "")}
	return &spec
}

func wantFile(key, want string) Step {
	return func(run *Run) error {
		if got := fixture.Find[*corev1.ConfigMap](run.Objects()).Data[key]; got != want {
			return fmt.Errorf("want %s to be %q, got %q", key, want, got)
		}
		return nil
	}
}

func wantExecInto(pods ...string) Step {
	return func(run *Run) error {
		rules := fixture.Find[*rbacv1.Role](run.Objects()).Rules
		if len(rules) != 1+min(len(pods), 1) || (len(pods) > 0 && !slices.Equal(rules[1].ResourceNames, pods)) {
			return fmt.Errorf("want exec into %q, got %v", pods, rules)
		}
		return nil
	}
}

func TestFilesAndTheRoleFollowScaling(t *testing.T) {
	Play(t, withWorkers(1, mpi.Spec{}).Job(mpi.Options{}),
		Scale("Worker", 2), wantFile("hostfile", "j-worker-0 slots=1\nj-worker-1 slots=1\n"), wantFile("discover_hosts.sh", "#!/bin/sh\necho j-worker-0:1\n"),
		wantExecInto("j-worker-0", "j-worker-1"),
		Start(), Linger(true), Preempt("worker-0"), wantFile("discover_hosts.sh", "#!/bin/sh\necho j-worker-1:1\n"),
		Scale("Worker", 0), wantExecInto(), Exit("launcher", 0), Want(status.Succeeded))
}

func TestWhenTheLauncherIsMade(t *testing.T) {
	for name, c := range map[string]struct {
		job  jobs.Job
		want []string
	}{
		"v1":        {withWorkers(1, mpi.Spec{}).Job(mpi.Options{}), []string{"worker-0"}},
		"AtStartup": {withWorkers(1, mpi.Spec{LauncherCreationPolicy: mpi.AtStartup}).Job(mpi.Options{}), []string{"launcher", "worker-0"}},
		"v2beta1":   {withWorkers(1, mpi.Spec{}).Job(mpi.Options{V2beta1: true}), []string{"launcher", "worker-0"}},
	} {
		if err := NewCluster(Options{}).Submit(c.job).Do(WantChildren(c.want...)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestALauncherWithAGPUIsAHost(t *testing.T) {
	spec := withWorkers(1, mpi.Spec{Implementation: mpi.Intel, SlotsPerWorker: ptr.To[int32](2)})
	spec.ReplicaSpecs["Launcher"] = fixture.Limited(Replicas(1, ""), fixture.GPU, "1")
	run := Play(t, spec.Job(mpi.Options{}),
		wantFile("hostfile", "j-launcher:2\nj-worker-0:2\n"), wantFile("workers", "j-worker-0 slots=2\n"), wantExecInto("j-launcher", "j-worker-0"))
	pod := run.Pod("launcher")
	if _, hidden := fixture.Env(pod.Spec.Containers[0])["NVIDIA_VISIBLE_DEVICES"]; hidden {
		t.Error("its GPU is hidden")
	}
	delivered := pod.Spec.InitContainers[0].VolumeMounts[1]
	volume := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == delivered.Name })]
	if item := volume.ConfigMap.Items[0]; delivered.MountPath+"/"+item.Path != "/etc/mpi/hostfile" || item.Key != "workers" {
		t.Errorf("kubectl-delivery gets %v at %s", item, delivered.MountPath)
	}
}

func TestTheTemplatesOwnValuesAreKept(t *testing.T) {
	spec := withWorkers(1, mpi.Spec{})
	launcher := spec.ReplicaSpecs["Launcher"]
	launcher.Template.Spec.ServiceAccountName = "mine"
	spec.ReplicaSpecs["Launcher"] = launcher
	spec.ReplicaSpecs["Worker"].Template.Spec.Containers[0].Command = []string{"serve"}

	run := Play(t, spec.Job(mpi.Options{}))
	bound, made := fixture.Find[*rbacv1.RoleBinding](run.Objects()).Subjects[0].Name, fixture.Find[*corev1.ServiceAccount](run.Objects())
	if command := run.Pod("worker-0").Spec.Containers[0].Command; bound != "mine" || made != nil || !slices.Equal(command, []string{"serve"}) {
		t.Errorf("bound %s, made %v, and gave the worker %q", bound, made, command)
	}
}

func TestTheKeyIsMadeOnceAndMatches(t *testing.T) {
	run := Play(t, withWorkers(1, mpi.Spec{Transport: mpi.SSH}).Job(mpi.Options{}), wantFile("hostfile", "j-worker-0.j slots=1\n"))
	secret := fixture.Find[*corev1.Secret](run.Objects())
	key, err := ssh.ParsePrivateKey(secret.Data["ssh-privatekey"])
	if err != nil || !bytes.Equal(ssh.MarshalAuthorizedKey(key.PublicKey()), secret.Data["ssh-publickey"]) {
		t.Fatalf("the halves do not match: %v", err)
	}
	if err := run.Do(Scale("Worker", 2), Suspend(), Resume(), Start()); err != nil || fixture.Find[*corev1.Secret](run.Objects()) != secret {
		t.Fatalf("the Secret was written again: %v", err)
	}

	others := slices.DeleteFunc(run.Objects(), func(o jobs.Object) bool { return o == jobs.Object(secret) })
	plan, err := jobs.Decide(run.Job(), jobs.Snapshot{Now: Epoch(), Live: true, Children: run.Children(), Objects: others})
	if err != nil || len(plan.Ensure) > 0 || plan.Status.Condition(status.Stalled).Reason != status.ReasonResourceLost {
		t.Errorf("with the Secret deleted under running pods: %v, %+v", err, plan)
	}
}

func TestValidation(t *testing.T) {
	for want, spec := range map[string]*mpi.Spec{
		"exactly one launcher":   {ReplicaSpecs: Specs{"Worker": Replicas(1, "")}},
		"spec.slotsPerWorker":    withWorkers(1, mpi.Spec{SlotsPerWorker: ptr.To[int32](0)}),
		"spec.mpiImplementation": withWorkers(1, mpi.Spec{Implementation: "openmpi"}),
		"spec.mainContainer":     withWorkers(1, mpi.Spec{MainContainer: "other"}),
		"contradicts":            withWorkers(1, mpi.Spec{CleanPodPolicy: jobs.CleanAll, RunPolicy: jobs.RunPolicy{CleanPodPolicy: jobs.CleanNone}}),
		"no use without ssh":     withWorkers(1, mpi.Spec{SSHAuthMountPath: "/home/a/.ssh"}),
		"an absolute path":       withWorkers(1, mpi.Spec{Transport: mpi.SSH, SSHAuthMountPath: "/a -oProxyCommand=x"}),
		"workers fit":            withWorkers(90_000, mpi.Spec{}),
	} {
		job := spec.Job(mpi.Options{})
		if job.Owner = Owner(); !strings.Contains(fmt.Sprint(jobs.Validate(job)), want) {
			t.Errorf("want %q, got %v", want, jobs.Validate(job))
		}
	}
}
