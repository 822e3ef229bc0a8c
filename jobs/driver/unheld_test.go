package driver_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/status"
)

// The CRD admits any field, as one from a later Kubernetes admits some that this build lacks.
const openCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pytorchjobs.kubeflow.org}, spec: {
  group: kubeflow.org, scope: Namespaced, names: {plural: pytorchjobs, kind: PyTorchJob},
  versions: [{name: v1, served: true, storage: true, subresources: {status: {}},
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

const futureJob = `{apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {name: j}, spec: {theirOwn: 1, pytorchReplicaSpecs: {Worker: {template: {spec: {
  containers: [{name: pytorch, image: trainer, securityContext: {sandbox: strict}}]}}}}}}`

func TestATemplateFieldThatTheBuildLacksIsRefusedByName(t *testing.T) {
	for name, register := range map[string]func(ctrl.Manager) error{
		"by the whole controller":     func(mgr ctrl.Manager) error { return driver.Register(mgr, config) },
		"by a reconciler of your own": ownReconciler,
	} {
		t.Run(name, func(t *testing.T) {
			c := testcluster.Start(t, "", v1.AddToScheme)
			c.CreateYAML(t, "", openCRD)
			job := &v1.PyTorchJob{}
			job.Namespace, job.Name = c.Namespace(t), "j"
			testcluster.Eventually(t, func() error { return c.List(t.Context(), &v1.PyTorchJobList{}) })
			c.CreateYAML(t, job.Namespace, futureJob)
			c.Manage(t, register)

			testcluster.Eventually(t, func() error {
				err := c.Get(t.Context(), client.ObjectKeyFromObject(job), job)
				if err == nil && len(job.Status.Conditions) == 0 {
					err = fmt.Errorf("got %+v", job.Status)
				}
				return err
			})
			const path = "spec.pytorchReplicaSpecs[Worker].template.spec.containers[0].securityContext.sandbox"
			message := job.Status.Condition(status.Stalled).Message
			if !strings.Contains(message, path) || strings.Contains(message, "theirOwn") || len(c.Pods(t, job.Namespace)) > 0 {
				t.Fatalf("got %+v", job.Status)
			}

			removal := `[{"op":"remove","path":"/spec/pytorchReplicaSpecs/Worker/template/spec/containers/0/securityContext/sandbox"}]`
			testcluster.Must(t, c.Patch(t.Context(), job, client.RawPatch(types.JSONPatchType, []byte(removal))))
			testcluster.Eventually(t, func() error {
				if pods := c.Pods(t, job.Namespace); len(pods) != 1 {
					return fmt.Errorf("there are %d pods", len(pods))
				}
				return nil
			})
		})
	}
}
