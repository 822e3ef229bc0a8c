package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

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

	resize := func(parallelism, completions int) error {
		const edit = `[{"op":"add","path":"/spec/replicatedJobs/0/template/spec/parallelism","value":%d},
			{"op":"add","path":"/spec/replicatedJobs/0/template/spec/completions","value":%d}]`
		return s.Patch(s.Context(), set, client.RawPatch(types.JSONPatchType, fmt.Appendf(nil, edit, parallelism, completions)))
	}
	must(s, resize(3, 3))
	s.wantRefusal(resize(3, 5), "suspend the set first")

	torch := s.torch("torch", 1)
	torch.Spec.NprocPerNode = ptr.To(intstr.FromInt32(2))
	s.wantRefusal(s.Create(s.Context(), torch), "must be in quotes")
	torch.Spec.NprocPerNode = nil
	s.create(torch)
	s.wantRefusal(patch(torch, `{"spec":{"runPolicy":{"managedBy":"example.com/other"}}}`), "managedBy cannot change")
	// Upstream's Go types leave out an empty message.
	s.leaveStatus(torch, `{"conditions":[{"type":"Created","status":"True","reason":"Created","lastTransitionTime":"2025-01-01T00:00:00Z"}]}`)

	// Kubeflow's SDK cannot list a job that has no run policy.
	s.CreateYAML(s, s.namespace, `{apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {name: bare}, spec: {pytorchReplicaSpecs: {}}}`)
	bare := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob"}}
	must(s, s.get("bare", bare))
	if _, found, _ := unstructured.NestedMap(bare.Object, "spec", "runPolicy"); !found {
		s.Error("runPolicy has no default")
	}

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
		s.patch(job, `{"spec":{"runPolicy":{"schedulingPolicy":{"queue":"a"}}}}`)
		if err := patch(job, `{"spec":{"runPolicy":{"schedulingPolicy":{"queue":"b"}}}}`); version == "v1" {
			s.wantRefusal(err, "queue cannot change")
		} else if must(s, err); ptr.Deref(job.Spec.SlotsPerWorker, 0) != 1 || job.Spec.SSHAuthMountPath != "/root/.ssh" {
			s.Errorf("a job of v2beta1 lacks its CRD's defaults: %+v", job.Spec)
		}
	}
}

func TestTheKustomizationInstallsEveryCRD(t *testing.T) {
	text, err := os.ReadFile("config/kustomization.yaml")
	must(t, err)
	files, err := os.ReadDir("config/crd")
	must(t, err)
	for _, file := range files {
		if !strings.Contains(string(text), "- crd/"+file.Name()+"\n") {
			t.Errorf("it lacks %s", file.Name())
		}
	}
}
