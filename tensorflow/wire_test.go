package tensorflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/tensorflow"
)

func ExampleWirer() {
	wirer, _ := tensorflow.NewWirer(tensorflow.Setup{Cluster: tensorflow.Cluster{"worker": {"w0.run:5000", "w1.run:5000"}}})
	spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "trainer"}}}
	_ = wirer.Wire(&spec, "trainer", tensorflow.Task{Type: "worker", Index: 1})
	fmt.Println(spec.Containers[0].Ports[0].ContainerPort, spec.Containers[0].Env[0].Value)
	// Output: 5000 {"cluster":{"worker":["w0.run:5000","w1.run:5000"]},"task":{"type":"worker","index":1},"environment":"cloud"}
}

func TestALargeClusterGoesInTheConfigMapThatIsNamed(t *testing.T) {
	for _, name := range []string{"", "mine"} {
		wirer, err := tensorflow.NewWirer(tensorflow.Setup{Cluster: tensorflow.Cluster{"worker": slices.Repeat([]string{"w.run:2222"}, 1000)}, ConfigMap: name})
		spec := corev1.PodSpec{Containers: []corev1.Container{{}}}
		if err != nil || wirer.Wire(&spec, "", tensorflow.Task{Type: "Worker"}) != nil {
			t.Fatal(err)
		}
		source := spec.Containers[0].Env[0].ValueFrom
		if name == "" && (source != nil || len(wirer.Data()) > 0) {
			t.Errorf("with no ConfigMap, got %v", source)
		} else if name != "" && (source.ConfigMapKeyRef.Name != name || wirer.Data()[source.ConfigMapKeyRef.Key] == "") {
			t.Errorf("got %v", source)
		}
	}
}

func TestAWirerSaysWhatIsWrong(t *testing.T) {
	for want, cluster := range map[string]tensorflow.Cluster{
		`not "w0"`:        {"worker": {"w0"}},
		`not "$(HOME):1"`: {"worker": {"$(HOME):1"}},
		"given once":      {"worker": {"a:1"}, "Worker": {"b:1"}},
		"Linux allows":    {"worker": slices.Repeat([]string{"w.run:2222"}, 20_000)},
		"has the index 0": {"ps": {"a:1"}},
	} {
		wirer, err := tensorflow.NewWirer(tensorflow.Setup{Cluster: cluster})
		if err == nil {
			err = wirer.Wire(&corev1.PodSpec{Containers: []corev1.Container{{}}}, "", tensorflow.Task{Type: "worker"})
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	wirer, _ := tensorflow.NewWirer(tensorflow.Setup{})
	if wirer.Wire(nil, "", tensorflow.Task{}) == nil || new(tensorflow.Wirer).Wire(nil, "", tensorflow.Task{}) == nil {
		t.Error("no spec was wired")
	}
}
