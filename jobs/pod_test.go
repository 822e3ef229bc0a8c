package jobs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
)

func TestHowAPodEnded(t *testing.T) {
	job := jobstest.NewJob(jobstest.Specs{"Worker": jobstest.Replicas(1, "")}, jobs.RunPolicy{})
	spec := &job.Roles[0].Template.Spec
	spec.Containers = []corev1.Container{{Name: "proxy"}, {Name: "main"}}
	spec.InitContainers = []corev1.Container{{Name: "fetch"}, {Name: "logs", RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways)}}
	job.Roles[0].MainContainer = "main"
	noon := jobstest.Epoch()

	type edit = func(*corev1.Pod)
	exit := func(name string, code int32) edit {
		return func(p *corev1.Pod) {
			p.Status.ContainerStatuses = append(p.Status.ContainerStatuses, corev1.ContainerStatus{
				Name: name, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: metav1.NewTime(noon)}},
			})
		}
	}
	failed := func(reason, message string) edit {
		return func(p *corev1.Pod) {
			p.Status.Phase, p.Status.Reason, p.Status.Message = corev1.PodFailed, reason, message
		}
	}
	marked := func(reason string, after time.Duration) edit {
		return func(p *corev1.Pod) {
			p.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: "True", Reason: reason, LastTransitionTime: metav1.NewTime(noon.Add(after))}}
		}
	}
	deleted := func(after time.Duration) edit {
		return func(p *corev1.Pod) { jobstest.PodBuilder{Pod: p}.Deleted(noon.Add(after)) }
	}
	policy := func(policy corev1.RestartPolicy) edit { return func(p *corev1.Pod) { p.Spec.RestartPolicy = policy } }
	restartsOn42 := func(p *corev1.Pod) {
		p.Spec.Containers[1].RestartPolicyRules = []corev1.ContainerRestartRule{{Action: "Restart", ExitCodes: &corev1.ContainerRestartRuleOnExitCodes{Operator: "In", Values: []int32{42}}}}
	}

	for name, c := range map[string]struct {
		edits []edit
		want  string
	}{
		"main succeeds while a sidecar runs":   {[]edit{exit("main", 0)}, "Success"},
		"main fails while a sidecar runs":      {[]edit{exit("main", 3)}, "Failure main 3"},
		"a sidecar's exit decides nothing":     {[]edit{exit("proxy", 1)}, ""},
		"main outweighs a failed sidecar":      {[]edit{exit("main", 0), exit("proxy", 1), failed("", "")}, "Success"},
		"the kubelet will restart a failure":   {[]edit{policy("OnFailure"), exit("main", 1)}, ""},
		"but not a success":                    {[]edit{policy("OnFailure"), exit("main", 0)}, "Success"},
		"unless it always does":                {[]edit{policy("Always"), exit("main", 0)}, ""},
		"or a container's own rule says so":    {[]edit{restartsOn42, exit("main", 42)}, ""},
		"an init container has its own code":   {[]edit{exit("fetch", 7), failed("", "")}, "Failure fetch 7"},
		"a stopped native sidecar is no cause": {[]edit{exit("logs", 143), exit("main", 2), failed("", "")}, "Failure main 2"},
		"the pod's own deadline":               {[]edit{failed("DeadlineExceeded", "")}, "Failure"},
		"node pressure, marked after the exit": {[]edit{exit("main", 0), failed("Evicted", "low on memory"), marked("TerminationByKubelet", time.Minute)}, "Disruption"},
		"its own storage limit":                {[]edit{exit("main", 0), failed("Evicted", `Usage of EmptyDir volume "x" exceeds the limit "1Gi".`)}, "Failure main 0"},
		"refused for room":                     {[]edit{failed("OutOfnvidia.com/gpu", "")}, "Disruption"},
		"refused for a reason not yet known":   {[]edit{failed("Novel", "Pod was rejected: no")}, "Disruption"},
		"marked and still running":             {[]edit{marked("EvictionByEvictionAPI", 0)}, ""},
		"deleted and still running":            {[]edit{deleted(0)}, "Disruption"},
		"exit 0 in the second of the deletion": {[]edit{deleted(0), exit("main", 0)}, "Disruption"},
		"an exit before the deletion":          {[]edit{deleted(time.Second), exit("main", 5)}, "Failure main 5"},
		"an exit before the preemption":        {[]edit{marked("PreemptionByScheduler", time.Second), deleted(time.Second), exit("main", 0)}, "Success"},
	} {
		pod := jobstest.NewPod(job, "Worker", 0).Pod
		for _, edit := range c.edits {
			edit(pod)
		}
		got := ""
		if result := jobs.ReadPod(job, pod).Result; result != nil {
			if got = string(result.Outcome); len(result.Exits) > 0 {
				got += fmt.Sprint(" ", result.Exits[0].Container, " ", result.Exits[0].Code)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADamagedLabelIsNamed(t *testing.T) {
	job := trio("", jobs.RunPolicy{})
	for key, value := range map[string]string{"replica-type": "master", "replica-index": "0", "attempt": "-1"} {
		pod := jobstest.NewPod(job, "Worker", 1).Pod
		pod.Labels["training.kubeflow.org/"+key] = value
		if child := jobs.ReadPod(job, pod); !strings.Contains(child.Damage, key) || child.Role != "Worker" || child.Index != 1 {
			t.Errorf("%s: got %+v", key, child)
		}
	}
}

func TestNewPodKeepsTheUsersValues(t *testing.T) {
	job := trio(jobs.RestartExitCode, jobs.RunPolicy{OnFailure: jobs.RestartJob})
	job.LabelPrefix, job.ClusterDomain = "example.com", "corp.internal"
	template := job.Roles[1].Template
	template.Labels = map[string]string{"team": "a", "example.com/replica-index": "9"}
	template.Spec.HostNetwork, template.Spec.DNSConfig = true, &corev1.PodDNSConfig{Searches: []string{"mine"}}
	template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "JOB_ATTEMPT", Value: "mine"}}
	before := template.DeepCopy()

	pod := jobs.NewPod(job, jobs.Replica{Role: "Worker", Index: 1, Attempt: 2})
	want := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: "j-worker-1", Namespace: "default", OwnerReferences: []metav1.OwnerReference{job.Owner.Reference()}, Labels: map[string]string{
			"team": "a", "example.com/operator-name": "testjob-controller", "example.com/job-name": "j",
			"example.com/replica-type": "worker", "example.com/replica-index": "1", "example.com/attempt": "2",
		}},
		Spec: corev1.PodSpec{
			Hostname: "j-worker-1", Subdomain: "j", RestartPolicy: "Never", HostNetwork: true, DNSPolicy: "ClusterFirstWithHostNet",
			DNSConfig:  &corev1.PodDNSConfig{Searches: []string{"mine", "j.default.svc.corp.internal"}},
			Containers: []corev1.Container{{Name: "main", Image: "trainer", Env: []corev1.EnvVar{{Name: "JOB_RESTARTS", Value: "0"}, {Name: "JOB_ATTEMPT", Value: "mine"}}}},
		},
	}
	if diff := cmp.Diff(want, pod) + cmp.Diff(before, template); diff != "" {
		t.Error(diff)
	}
}

func TestATemplateThatNamesItsHostGetsAServiceEach(t *testing.T) {
	job := trio("", jobs.RunPolicy{})
	job.Roles[0].Template.Spec.Hostname = "mine"
	run := jobstest.Play(t, job, wantServices(3))
	if host, address := run.Pod("master-0").Spec.Hostname, job.Address("Master", 0); host != "mine" || address != "j-master-0" {
		t.Errorf("got %s at %s", host, address)
	}
}
