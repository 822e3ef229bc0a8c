package main

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/admission"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/pytorch"
)

const (
	head    = "Head"
	rollout = "Rollout"
	trainer = "Trainer"
)

// describe is all that the experiment says by itself, which is enough to suspend it.
func describe(e *Experiment) jobs.Job {
	spec := field.NewPath("spec")
	policy := e.Spec.RunPolicy
	policy.CleanPodPolicy = cmp.Or(policy.CleanPodPolicy, jobs.CleanRunning)
	policy.StartOrder = append(slices.Clip(policy.StartOrder), jobs.Dependency{Role: rollout, After: head})
	policy.FailureRules = append(slices.Clip(policy.FailureRules),
		jobs.FailureRule{Roles: []string{trainer}, Action: jobs.RestartRole},
		jobs.FailureRule{Roles: []string{trainer}, Action: jobs.RestartRole, Disruption: true})
	torch := (&pytorch.Spec{}).Plugin(pytorch.Options{})
	job := jobs.Job{
		Roles: []jobs.Role{
			{Name: head, Replicas: 1, Unindexed: true, LongRunning: true},
			{Name: rollout, Replicas: e.Spec.Rollouts, MaxReplicas: 256, Optional: true, LongRunning: true, Path: spec.Child("rollouts")},
			{Name: trainer, Replicas: e.Spec.Trainers, Path: spec.Child("trainers")},
		},
		Policy:      policy,
		Status:      e.Status.Job,
		LabelPrefix: "rl.example.com",
		Monitors:    []jobs.Monitor{jobs.MonitorFunc(findHang)},
		Plugins: []jobs.Plugin{
			jobs.ForRoles(torch, map[string]string{trainer: pytorch.Worker}),
			jobs.PluginFunc(wireRay), jobs.PluginFunc(rememberProgress), jobs.PluginFunc(askForCheckpoint),
		},
	}
	return admission.InPodGroup(e, job) // if it has the label of one of Kueue's queues
}

// resolve adds what the shared runtime has.
func resolve(e *Experiment, job jobs.Job, get driver.Get) (jobs.Job, error) {
	shared := &Runtime{}
	if err := get(types.NamespacedName{Name: e.Spec.Runtime}, shared); err != nil {
		return job, fmt.Errorf("reading spec.runtime: %w", err)
	}
	for i, role := range job.Roles {
		job.Roles[i].Template = ptr.To(shared.Templates[role.Name])
		job.Roles[i].TemplatePath = field.NewPath("Runtime " + shared.Name).Child("templates").Key(role.Name)
	}
	checkpoints := jobs.VolumeClaim{Name: "checkpoints", Spec: shared.Checkpoints, Retain: true}
	job.Policy.VolumeClaims = append(slices.Clip(job.Policy.VolumeClaims), checkpoints)
	if shared.DeviceClass != "" {
		job.Plugins = append([]jobs.Plugin{devices(shared.DeviceClass)}, job.Plugins...) // PyTorch's plugin counts devices
	}
	return job, nil
}

func wireRay(t jobs.Topology) (jobs.Wiring, error) {
	address := jobs.Env("RAY_ADDRESS", t.Job.Address(head, 0)+":6379")
	return jobs.Wiring{Edit: func(d jobs.Draft) { jobs.AddEnv(d.Main(), address) }}, nil
}

// devices gives each trainer a claim on one device.
func devices(class string) jobs.PluginFunc {
	return func(t jobs.Topology) (jobs.Wiring, error) {
		name := t.Job.Owner.Name + "-device"
		template := jobs.NewResource(resourcev1.SchemeGroupVersion.WithKind("ResourceClaimTemplate"), name, func(claim *resourcev1.ResourceClaimTemplate) {
			claim.Spec.Spec.Devices.Requests = []resourcev1.DeviceRequest{{Name: "device", Exactly: &resourcev1.ExactDeviceRequest{DeviceClassName: class}}}
		})
		template.Policy = jobs.Recreate
		return jobs.Wiring{Resources: []jobs.Resource{template}, Edit: func(d jobs.Draft) {
			if d.Role == trainer {
				d.Pod.Spec.ResourceClaims = append(d.Pod.Spec.ResourceClaims, corev1.PodResourceClaim{Name: "device", ResourceClaimTemplateName: &name})
				d.Main().Resources.Claims = append(d.Main().Resources.Claims, corev1.ResourceClaim{Name: "device"})
			}
		}}, nil
	}
}
