package ownpods_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/ownpods"
)

func Example() {
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "run"}} // stands for your CRD
	server := fake.NewClientBuilder().WithObjects(object).Build()
	runner := ownpods.Runner{Client: server, Live: server, Keys: ownpods.KeysIn("example.com")}

	out, err := runner.Step(context.Background(), ownpods.Job{
		Object: object,
		Spec:   lifecycle.Spec{Roles: []lifecycle.Role{{Name: "worker", Replicas: 4}}},
		NewPod: func(lifecycle.Member) (*corev1.Pod, error) {
			return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "run-"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "trainer"}}}}, nil
		},
	})
	fmt.Println(out.State.Phase, len(out.Create), err)
	// Output: Created 4 <nil>
}
