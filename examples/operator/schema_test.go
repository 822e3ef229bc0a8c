package main

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs/jobset"
)

func (s site) wantRefusal(err error, text string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		s.Errorf("got %v, want a refusal with %q", err, text)
	}
}

func testSchemas(s site) {
	patch := func(object client.Object, text string) error {
		return s.Patch(s.Context(), object, client.RawPatch(types.MergePatchType, []byte(text)))
	}

	// Kueue reserves nothing for replicas that are not stored.
	set := &v1alpha2.JobSet{ObjectMeta: s.meta("set"), Spec: jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1)}}}
	set.Spec.ReplicatedJobs[0].Replicas = nil
	s.create(set)
	if set.Spec.ReplicatedJobs[0].Replicas == nil {
		s.Error("replicas has no default")
	}
	s.wantRefusal(patch(set, `{"spec":{"successPolicy":{"operator":"Any"}}}`), "successPolicy cannot change")

	torch := s.torch("torch", 1)
	torch.Spec.NprocPerNode = ptr.To(intstr.FromInt32(2))
	s.wantRefusal(s.Create(s.Context(), torch), "must be in quotes")
	torch.Spec.NprocPerNode = nil
	s.create(torch)
	s.wantRefusal(patch(torch, `{"spec":{"runPolicy":{"managedBy":"example.com/other"}}}`), "managedBy cannot change")
	// Upstream's Go types leave out an empty message.
	s.leaveStatus(torch, `{"conditions":[{"type":"Created","status":"True","reason":"Created","lastTransitionTime":"2025-01-01T00:00:00Z"}]}`)

	// An MPIJob keeps the defaults of the version that made it, through whichever it is read and edited.
	for _, version := range []string{"v1", "v2beta1"} {
		s.CreateYAML(s, s.namespace, fmt.Sprintf(`{apiVersion: kubeflow.org/%s, kind: MPIJob, metadata: {name: %[1]s}, spec: {mpiReplicaSpecs: {}}}`, version))
		edited := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "kubeflow.org/v2beta1", "kind": "MPIJob"}}
		must(s, s.get(version, edited))
		s.patch(edited, `{"spec":{"runPolicy":{"suspend":true}}}`)
		job := &v1.MPIJob{}
		must(s, s.get(version, job))
		if job.Defaults != version {
			s.Errorf("a job of %s has the defaults of %q", version, job.Defaults)
		}
	}
}
