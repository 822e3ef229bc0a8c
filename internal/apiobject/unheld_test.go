package apiobject_test

import (
	"fmt"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/jobkit/jobkit/internal/apiobject"
)

type shared struct {
	metav1.PartialObjectMetadata `json:",inline"`

	Templates map[string]*corev1.PodTemplateSpec `json:"templates"`
	Jobs      []batchv1.JobTemplateSpec          `json:"jobs"`
	Inlined   struct {
		corev1.PodSpec `json:",inline"`
		Size           int `json:"size"`
	} `json:"inlined"`
	Status corev1.PodStatus `json:"status"`
}

func TestOnlyAFieldThatKubernetesTypesLackIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{templates: {a.b: {spec: {future: false}}}}`:                               "templates[a.b].spec.future",
		`{templates: {a: {spec: {volumes: [{name: v}, {name: w, future: {}}]}}}}`:   "templates[a].spec.volumes[1].future",
		`{jobs: [{spec: {future: 1}}]}`:                                             "jobs[0].spec.future",
		`{inlined: {size: 1, hostname: h, future: 1}}`:                              "inlined.future",
		`{templates: {a: {spec: {future: null, overhead: {cpu: 1}}}}, ownField: 1}`: "",
		`{status: {future: 1}, metadata: {future: 1}}`:                              "",
	} {
		raw := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(text), &raw.Object); err != nil {
			t.Fatal(err)
		}
		err := apiobject.CopyInto(&shared{}, raw)
		if (err == nil) != (want == "") || (err != nil && !strings.HasPrefix(fmt.Sprint(err), want+": Forbidden")) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
