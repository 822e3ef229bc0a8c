package pods_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/jobs/pods"
)

func Example() {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "run-worker-x7k2p"},
		Spec:       corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "trainer"}}},
		Status: corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{{
			Name: "trainer", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}},
		}}},
	}
	if result, ended := pods.Ending(pod, "trainer"); ended {
		fmt.Println(result.Describe(pod.Name))
	}
	// Output: run-worker-x7k2p failed: container trainer exited with code 137 (OOMKilled)
}

func ExampleSort() {
	pod := func(name, index string) corev1.Pod {
		return corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"index": index}}}
	}
	sorted, _ := pods.Sort([]corev1.Pod{pod("a", "0"), pod("b", "0"), pod("c", "5")}, 3, pods.IndexLabel("index"))
	fmt.Println(sorted.ByIndex[0].Name, sorted.Missing, sorted.Duplicates[0].Name, sorted.Surplus[0].Name)
	// Output: a [1 2] b c
}

func ExampleAddEnv() {
	spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "trainer", Env: []corev1.EnvVar{{Name: "RANK", Value: "mine"}}}}}
	pods.AddEnv(pods.Main(&spec, "trainer"), pods.Env("RANK", "3"), pods.Env("SIZE", "8"))
	for _, v := range spec.Containers[0].Env {
		fmt.Println(v.Name, v.Value)
	}
	// Output:
	// SIZE 8
	// RANK mine
}
