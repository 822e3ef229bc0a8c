package gang_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
)

func TestKubernetesIsRefusedByNameExactlyWhereTheBuildLacksItsField(t *testing.T) {
	_, hasField := reflect.TypeFor[corev1.PodSpec]().FieldByName("SchedulingGroup")
	job := NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{gang.Kubernetes()}
	for _, err := range []error{jobs.Validate(job).ToAggregate(), gang.Kubernetes().Enroll(&corev1.Pod{}, "g", "")} {
		if strings.Contains(fmt.Sprint(err), "spec.schedulingGroup") == hasField {
			t.Errorf("got %v", err)
		}
	}

	pod := &corev1.Pod{}
	gang.Kubernetes().Join(pod, "g", "")
	if gated := len(pod.Spec.SchedulingGates) > 0; gated == hasField {
		t.Errorf("got %+v", pod.Spec)
	}
}
