// Package webhook is a validating webhook for PyTorchJobs. It refuses at once what
// the controller would report in status, and guards the edits that a controller cannot.
package webhook

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/pytorch"
)

// Register adds the webhook to a manager, at /validate-kubeflow-org-v1-pytorchjob.
func Register(mgr ctrl.Manager) error {
	return ctrl.NewWebhookManagedBy(mgr, &v1.PyTorchJob{}).WithValidator(validator{}).Complete()
}

type validator struct{}

func (validator) ValidateCreate(_ context.Context, job *v1.PyTorchJob) (admission.Warnings, error) {
	return nil, jobs.Validate(describe(job)).ToAggregate()
}

func (validator) ValidateUpdate(_ context.Context, old, job *v1.PyTorchJob) (admission.Warnings, error) {
	return nil, jobs.ValidateUpdate(describe(old), describe(job)).ToAggregate()
}

func (validator) ValidateDelete(context.Context, *v1.PyTorchJob) (admission.Warnings, error) {
	return nil, nil
}

func describe(object *v1.PyTorchJob) jobs.Job {
	job := object.Spec.Job(pytorch.Options{})
	job.Owner = jobs.OwnerOf(object.GroupVersionKind(), object)
	return job
}
