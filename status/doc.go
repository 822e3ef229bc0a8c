// Package status holds the status of a job and the moves that it may make.
//
// For a CRD that you have already, a [Machine] moves its conditions under its own names,
// and [Conditions] does so in their own Go type.
//
// For a new one, embed [Job]. It has the JSON names of kubeflow.org/v1, and it is the
// only memory that a controller needs. [Job.Enter] moves it between states,
// [Job.State] and [Job.Is] query it, and [Check] says whether a change is sound.
// No function here reads a clock or changes its input.
//
// +kubebuilder:object:generate=true
package status
