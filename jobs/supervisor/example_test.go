package supervisor_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/jobs/supervisor"
)

func Example() {
	secret := types.NamespacedName{Namespace: "team", Name: "run-key"} // its data is from NewKey
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Command: []string{"python", "train.py"}}}}}
	err := supervisor.Wrap(pod, supervisor.Setup{
		Options: supervisor.Options{Image: "jobkit-supervisor:dev", URL: "http://operator.platform.svc:8082"},
		Secret:  secret,
		Order:   &supervisor.Order{Attempt: 0, Start: true},
		Hold:    true,
	})
	fmt.Println(pod.Spec.Containers[0].Command, err)

	// Serve the hub at that URL. To restart, first have every pod stop.
	hub := supervisor.NewHub(nil)
	processes := hub.Direct(supervisor.Job{Secret: secret, Children: []supervisor.Child{{Object: pod, Order: supervisor.Order{Attempt: 1}}}})
	fmt.Println("may start:", processes[0].Stopped)
	// Output:
	// [/jobkit/supervisor/supervisor run python train.py] <nil>
	// may start: false
}
