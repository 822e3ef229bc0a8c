package pods_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/jobs/pods"
)

var noon = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)

type edit = func(*corev1.Pod)

// podWith has an init container, a native sidecar, a plain sidecar and the container "main".
func podWith(edits ...edit) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		RestartPolicy:  corev1.RestartPolicyNever,
		InitContainers: []corev1.Container{{Name: "fetch"}, {Name: "logs", RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways)}},
		Containers:     []corev1.Container{{Name: "proxy"}, {Name: "main"}},
	}}
	for _, edit := range edits {
		edit(pod)
	}
	return pod
}

func container(status corev1.ContainerStatus) edit {
	return func(p *corev1.Pod) {
		if status.Name == "fetch" || status.Name == "logs" {
			p.Status.InitContainerStatuses = append(p.Status.InitContainerStatuses, status)
		} else {
			p.Status.ContainerStatuses = append(p.Status.ContainerStatuses, status)
		}
	}
}

func exit(name string, code int32, reason string) edit {
	ended := &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, FinishedAt: metav1.NewTime(noon)}
	return container(corev1.ContainerStatus{Name: name, State: corev1.ContainerState{Terminated: ended}})
}

func waiting(name, reason, message string) edit {
	return container(corev1.ContainerStatus{Name: name, State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}})
}

func phase(phase corev1.PodPhase, reason, message string) edit {
	return func(p *corev1.Pod) { p.Status.Phase, p.Status.Reason, p.Status.Message = phase, reason, message }
}

func condition(kind corev1.PodConditionType, status corev1.ConditionStatus, reason string, after time.Duration) edit {
	return func(p *corev1.Pod) {
		p.Status.Conditions = append(p.Status.Conditions, corev1.PodCondition{Type: kind, Status: status, Reason: reason, LastTransitionTime: metav1.NewTime(noon.Add(after))})
	}
}

func deleted(after time.Duration) edit {
	return func(p *corev1.Pod) {
		p.DeletionTimestamp, p.DeletionGracePeriodSeconds = ptr.To(metav1.NewTime(noon.Add(after+30*time.Second))), ptr.To[int64](30)
	}
}

func restartPolicy(policy corev1.RestartPolicy) edit {
	return func(p *corev1.Pod) { p.Spec.RestartPolicy = policy }
}

func restartRule(operator corev1.ContainerRestartRuleOnExitCodesOperator, code int32) edit {
	return func(p *corev1.Pod) {
		p.Spec.Containers[1].RestartPolicy = ptr.To(corev1.ContainerRestartPolicyNever)
		p.Spec.Containers[1].RestartPolicyRules = []corev1.ContainerRestartRule{
			{Action: "Restart"}, {Action: "Restart", ExitCodes: &corev1.ContainerRestartRuleOnExitCodes{Operator: operator, Values: []int32{code}}},
		}
	}
}

func TestEnding(t *testing.T) {
	const open, failed = "p has not ended", corev1.PodFailed
	marked := func(reason string, after time.Duration) edit {
		return condition(corev1.DisruptionTarget, "True", reason, after)
	}
	for name, c := range map[string]struct {
		edits []edit
		want  string
	}{
		"a new pod":                          {nil, open},
		"a phase alone":                      {[]edit{phase(corev1.PodSucceeded, "", "")}, "p succeeded"},
		"an init container that did well":    {[]edit{exit("fetch", 0, "")}, open},
		"an init container that failed":      {[]edit{exit("fetch", 7, "Error")}, "p failed: container fetch exited with code 7 (Error)"},
		"a stopped native sidecar":           {[]edit{exit("logs", 143, ""), exit("main", 0, ""), phase(corev1.PodSucceeded, "", "")}, "p succeeded"},
		"the pod's reason before the exit's": {[]edit{exit("main", 0, "Completed"), phase(failed, "DeadlineExceeded", " late ")}, "p failed: container main exited with code 0 (DeadlineExceeded: late)"},
		"a reason on a pod that runs":        {[]edit{exit("main", 0, ""), phase(corev1.PodRunning, "NodeLost", "")}, "p succeeded"},
		"a failed pod is never restarted":    {[]edit{restartPolicy("Always"), exit("main", 2, ""), phase(failed, "", "")}, "p failed: container main exited with code 2"},
		"a rule that lists the code":         {[]edit{restartRule("In", 42), exit("main", 42, "")}, open},
		"a rule that lists another":          {[]edit{restartPolicy("Always"), restartRule("In", 42), exit("main", 1, "")}, "p failed: container main exited with code 1"},
		"a rule for all other codes":         {[]edit{restartRule("NotIn", 42), exit("main", 1, "")}, open},
		"a withdrawn mark":                   {[]edit{condition(corev1.DisruptionTarget, "False", "X", 0), exit("main", 0, "")}, "p succeeded"},
		"an exit after the mark":             {[]edit{marked("DeletionByTaintManager", -time.Second), exit("main", 0, "")}, "p was disrupted (DeletionByTaintManager)"},
		"an exit before the mark":            {[]edit{marked("DeletionByTaintManager", time.Second), exit("main", 0, "")}, "p succeeded"},
		"a failure of unknown time":          {[]edit{phase(failed, "", ""), deleted(time.Hour)}, "p was disrupted (Deleted)"},
		"a node that shuts down":             {[]edit{phase(failed, "Terminated", "shutdown")}, "p was disrupted (Terminated: shutdown)"},
		"the pod's total storage limit":      {[]edit{phase(failed, "Evicted", "exceeds the total limit")}, "p failed (Evicted: exceeds the total limit)"},
		"a container's storage limit":        {[]edit{phase(failed, "Evicted", "exceeded its local ephemeral storage limit")}, "p failed (Evicted: exceeded its local ephemeral storage limit)"},
		"those words under another reason":   {[]edit{phase(failed, "OutOfcpu", "exceeds the limit")}, "p was disrupted (OutOfcpu: exceeds the limit)"},
	} {
		result, ended := pods.Ending(podWith(c.edits...), "main")
		if got := result.Describe("p"); got != c.want || ended == (got == open) {
			t.Errorf("%s: got %q and %t, want %q", name, got, ended, c.want)
		}
	}
}

func TestAFailureListsItsExitsAndTime(t *testing.T) {
	got, _ := pods.Ending(podWith(exit("fetch", 0, ""), waiting("logs", "", ""), exit("proxy", 137, "OOMKilled"), exit("main", 3, "Error")), "main")
	want := pods.Result{Outcome: pods.Failure, Time: noon, Reason: "Error", Exits: []pods.Exit{
		{Container: "main", Code: 3}, {Container: "fetch"}, {Container: "proxy", Code: 137, OutOfMemory: true},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got, _ := pods.Ending(podWith(deleted(time.Minute)), "main"); !got.Time.Equal(noon.Add(time.Minute)) {
		t.Errorf("the deletion was asked for at %s", got.Time)
	}
}

func TestWaiting(t *testing.T) {
	for want, edits := range map[string][]edit{
		"":                                  {condition(corev1.PodScheduled, "True", "Fine", 0), waiting("fetch", "", ""), waiting("logs", "PodInitializing", ""), waiting("main", "ContainerCreating", "")},
		"Unschedulable":                     {condition(corev1.PodScheduled, "False", "Unschedulable", 0)},
		"container main: ErrImagePull: no":  {exit("fetch", 0, ""), waiting("main", "ErrImagePull", "no")},
		"container fetch: CrashLoopBackOff": {waiting("main", "ErrImagePull", ""), waiting("fetch", "CrashLoopBackOff", "")},
	} {
		if got := pods.Waiting(podWith(edits...)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReadyAndRestarts(t *testing.T) {
	ready := condition(corev1.PodReady, "True", "", 0)
	if !pods.Ready(podWith(ready)) || pods.Ready(podWith(ready, deleted(0))) || pods.Ready(podWith(condition(corev1.PodReady, "False", "", 0))) {
		t.Error("only a ready pod that stays is ready")
	}
	restarted := func(name string, n int32) edit { return container(corev1.ContainerStatus{Name: name, RestartCount: n}) }
	if got := pods.Restarts(podWith(restartPolicy("OnFailure"), restarted("fetch", 2), restarted("proxy", -4), restarted("main", 3))); got != 5 {
		t.Errorf("got %d restarts", got)
	}
	if got := pods.Restarts(podWith(restartPolicy("Always"), restarted("fetch", math.MaxInt32), restarted("main", math.MaxInt32))); got != 1<<29 {
		t.Errorf("got %d restarts", got)
	}
	if got := pods.Restarts(podWith(restarted("logs", 2))); got != 0 {
		t.Errorf("a native sidecar's restarts count as %d", got)
	}
}

func TestAddingKeepsWhatIsThere(t *testing.T) {
	spec := &corev1.PodSpec{Containers: []corev1.Container{{Name: "a"}}}
	main := pods.Main(spec, "absent")
	for _, name := range []string{"first", "second"} {
		pods.AddVolume(spec, "v", corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}})
		pods.AddMount(main, corev1.VolumeMount{Name: name, MountPath: "/m"})
		pods.AddInitContainer(spec, corev1.Container{Name: "i", Image: name})
		pods.AddInitContainer(spec, corev1.Container{Name: "a"})
		pods.AddPort(main, name, 80)
		pods.AddPort(main, "first", 81)
		pods.AddEnv(main, pods.Env("A", "$("+name+")"), pods.Env("A", "again"))
	}
	want := &corev1.PodSpec{
		Volumes:        []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "first"}}}},
		InitContainers: []corev1.Container{{Name: "i", Image: "first"}},
		Containers: []corev1.Container{{
			Name: "a", Env: []corev1.EnvVar{{Name: "A", Value: "$$(first)"}},
			VolumeMounts: []corev1.VolumeMount{{Name: "first", MountPath: "/m"}}, Ports: []corev1.ContainerPort{{Name: "first", ContainerPort: 80}},
		}},
	}
	if diff := cmp.Diff(want, spec); diff != "" {
		t.Error(diff)
	}
}

func TestEmptyInputIsNoPanic(t *testing.T) {
	for _, pod := range []*corev1.Pod{nil, {}} {
		_, ended := pods.Ending(pod, "")
		_, indexed := pods.IndexLabel("index")(pod)
		if ended || indexed || pods.Ready(pod) || pods.Terminal(pod) || pods.Restarts(pod) != 0 || pods.Waiting(pod) != "" {
			t.Errorf("%v says something", pod)
		}
	}
	main := pods.Main(&corev1.PodSpec{}, "")
	pods.AddEnv(main, pods.Env("A", "b"))
	pods.AddMount(main, corev1.VolumeMount{})
	pods.AddPort(pods.Main(nil, ""), "a", 1)
	pods.AddVolume(nil, "a", corev1.VolumeSource{})
	pods.AddInitContainer(nil, corev1.Container{})

	for replicas, valid := range map[int32]bool{-1: false, 0: true, 100_000: true, 100_001: false} {
		if _, err := pods.Sort(nil, replicas, pods.IndexLabel("index")); (err == nil) != valid {
			t.Errorf("%d replicas: %v", replicas, err)
		}
	}
	if _, err := pods.Sort(nil, 1, nil); err == nil {
		t.Error("pods were sorted with no function")
	}
}

func TestSortPutsEachPodInOnePlaceWhateverTheirOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := make([]corev1.Pod, rapid.IntRange(0, 8).Draw(t, "pods"))
		for i := range all {
			all[i].Name = fmt.Sprint("p", i)
			all[i].Labels = map[string]string{"index": rapid.SampledFrom([]string{"0", "1", "2", "3", "-1", "x", ""}).Draw(t, "index")}
			all[i].CreationTimestamp = metav1.NewTime(noon.Add(time.Duration(rapid.IntRange(0, 2).Draw(t, "age")) * time.Second))
			if rapid.Bool().Draw(t, "deleting") {
				deleted(0)(&all[i])
			}
		}
		indexOf := pods.IndexLabel("index")
		sorted, _ := pods.Sort(all, 3, indexOf)
		again, _ := pods.Sort(rapid.Permutation(all).Draw(t, "order"), 3, indexOf)
		if diff := cmp.Diff(sorted, again); diff != "" {
			t.Fatal(diff)
		}

		if placed := 3 - len(sorted.Missing) + len(sorted.Surplus) + len(sorted.Duplicates) + len(sorted.Unindexed); placed != len(all) {
			t.Fatalf("%d of %d pods are placed", placed, len(all))
		}
		for index, pod := range sorted.ByIndex {
			if (pod == nil) != slices.Contains(sorted.Missing, int32(index)) || (pod != nil && pod.Labels["index"] != fmt.Sprint(index)) {
				t.Fatalf("index %d has %v", index, pod)
			}
		}
		for _, pod := range sorted.Surplus {
			if pod.Labels["index"] != "3" {
				t.Fatalf("index %s is surplus", pod.Labels["index"])
			}
		}
		for _, loser := range sorted.Duplicates {
			index, _ := indexOf(loser)
			winner := sorted.ByIndex[index]
			winnerGoes, loserGoes := winner.DeletionTimestamp != nil, loser.DeletionTimestamp != nil
			if (winnerGoes && !loserGoes) || (winnerGoes == loserGoes && loser.CreationTimestamp.Before(&winner.CreationTimestamp)) {
				t.Fatalf("%s won over %s", winner.Name, loser.Name)
			}
		}
	})
}

func TestAMistypedContainerMakesNoSuccess(t *testing.T) {
	pod := podWith(exit("proxy", 0, ""), exit("main", 1, ""))
	if result, ended := pods.Ending(pod, "mian"); ended {
		t.Errorf("before the phase, got %+v", result)
	}
	pod.Status.Phase = corev1.PodFailed
	if result, _ := pods.Ending(pod, "mian"); result.Describe("p") != "p failed: container main exited with code 1" {
		t.Errorf("got %+v", result)
	}
}
