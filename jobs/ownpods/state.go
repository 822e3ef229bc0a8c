package ownpods

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/jobs/lifecycle"
)

// A storedState names its job, so that a copy of a job's manifest begins anew.
type storedState struct {
	UID types.UID `json:"uid"`
	lifecycle.State
}

func (r *Runner) stateOf(job Job) (lifecycle.State, error) {
	text := job.Object.GetAnnotations()[r.Keys.State]
	if text == "" {
		return job.Initial, nil
	}
	var stored storedState
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return lifecycle.State{}, fmt.Errorf("reading the annotation %s: %w: remove it", r.Keys.State, err)
	}
	if stored.UID != job.Object.GetUID() {
		return job.Initial, nil
	}
	return stored.State, nil
}

// store makes the write that counts. It is locked, and so also proves that a cached job is current.
// It is a patch, so that it drops no field that the job's Go type lacks.
func (r *Runner) store(ctx context.Context, job client.Object, out lifecycle.Output) error {
	text, _ := json.Marshal(storedState{UID: job.GetUID(), State: out.State}) // it has only plain fields
	annotations := job.GetAnnotations()
	if annotations[r.Keys.State] == string(text) && len(out.Delete)+len(out.Start)+len(out.Create) == 0 {
		return nil
	}
	patch := client.MergeFromWithOptions(job.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	job.SetAnnotations(labels.Merge(annotations, labels.Set{r.Keys.State: string(text)}))
	if err := r.Client.Patch(ctx, job, patch); err != nil {
		// A second step on this object must not give orders from a state that was never stored.
		job.SetAnnotations(annotations)
		return fmt.Errorf("storing the job's state: %w", err)
	}
	return nil
}
