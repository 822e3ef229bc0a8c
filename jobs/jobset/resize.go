package jobset

import (
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
)

// ReasonCannotResize is why a set is Stalled when an edit asks for completions that Kubernetes
// cannot give a Job that runs. The set still runs, and the Jobs that are made later have them.
const ReasonCannotResize = "CannotResize"

// A size is a Job's parallelism and completions, with the API server's defaults. Completions are -1 if it has none.
type size struct{ parallelism, completions int32 }

func sizeOf(spec *batchv1.JobSpec) size {
	if spec.Parallelism == nil && spec.Completions == nil {
		return size{parallelism: 1, completions: 1}
	}
	return size{parallelism: ptr.Deref(spec.Parallelism, 1), completions: ptr.Deref(spec.Completions, -1)}
}

// canBecome reports whether Kubernetes lets a Job have this size. Completions can change only
// in an Indexed Job, and only to its parallelism.
func (s size) canBecome(batch *batchv1.Job) bool {
	isIndexed := ptr.Deref(batch.Spec.CompletionMode, "") == batchv1.IndexedCompletion
	return s.completions == sizeOf(&batch.Spec).completions || (isIndexed && s.completions == s.parallelism)
}

// wireSizes has the running Jobs follow an edit of their parallelism and completions.
func (s *Spec) wireSizes(t jobs.Topology) (jobs.Wiring, error) {
	var wiring jobs.Wiring
	if t.Job.Owner.Generation <= 1 {
		return wiring, nil // it has never been edited
	}
	templates := make(map[string]*batchv1.JobSpec, len(s.ReplicatedJobs))
	for i := range s.ReplicatedJobs {
		templates[s.ReplicatedJobs[i].Name] = &s.ReplicatedJobs[i].Template.Spec
	}
	resized := map[string]*batchv1.JobSpec{}
	var stuck string
	for i := range t.Children {
		child := &t.Children[i]
		batch, isJob := child.Object.(*batchv1.Job)
		template := templates[child.Role]
		switch {
		case !isJob || template == nil || child.Result != nil || child.Ended || child.Suspended || sizeOf(&batch.Spec) == sizeOf(template):
		case sizeOf(template).canBecome(batch):
			resized[batch.Name] = template
		case stuck == "" || batch.Name < stuck:
			stuck = batch.Name
		}
	}
	if len(resized) > 0 {
		wiring.Adjust = func(child jobs.Child) jobs.Object {
			if template := resized[child.Object.GetName()]; template != nil {
				return resize(child.Object.(*batchv1.Job), template)
			}
			return nil
		}
	}
	if stuck != "" {
		wiring.Problem = &jobs.Problem{Reason: ReasonCannotResize, Message: "Job " + stuck + " keeps its size, because completions can change only" +
			" in an Indexed Job, and only to its parallelism: undo the edit, or suspend and resume the set to make its Jobs anew"}
	}
	return wiring, nil
}

func resize(batch *batchv1.Job, template *batchv1.JobSpec) *batchv1.Job {
	resized := batch.DeepCopy()
	wanted := sizeOf(template)
	resized.Spec.Parallelism = &wanted.parallelism
	if wanted.completions >= 0 {
		resized.Spec.Completions = &wanted.completions
	}
	// If only its size was out of date, a suspension need not replace it now.
	before := *template
	before.Parallelism = batch.Spec.Parallelism
	before.Completions = batch.Spec.Completions
	if batch.Annotations[keyTemplate] == podspec.FixedPartHash(before) {
		resized.Annotations[keyTemplate] = podspec.FixedPartHash(*template)
	}
	return resized
}
