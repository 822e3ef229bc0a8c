package main

import (
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func sharedRuntime(deviceClass string) *Runtime {
	pod := func() corev1.PodTemplateSpec { return Replicas(1, "").Template }
	shared := &Runtime{Templates: map[string]corev1.PodTemplateSpec{head: pod(), rollout: pod(), trainer: pod()}, DeviceClass: deviceClass}
	shared.Name = "ray"
	shared.Templates[trainer].Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "checkpoints", MountPath: "/checkpoints"}}
	shared.Checkpoints.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}
	shared.Checkpoints.Resources.Requests = fixture.Resources("storage", "1Gi")
	return shared
}

func experiment() *Experiment {
	return &Experiment{Spec: ExperimentSpec{Runtime: "ray", Trainers: 2, Rollouts: 2}}
}

func wantStep(step int64) Step {
	return func(run *Run) error {
		if got := Stored[*Experiment](run).Status.Step; got != step {
			return fmt.Errorf("want step %d, got %d", step, got)
		}
		return nil
	}
}

func wantAsked(run *Run) error {
	if run.Pod("trainer-1").Annotations[checkpointKey] == "" {
		return errors.New("no checkpoint was asked for")
	}
	return nil
}

func TestAnExperiment(t *testing.T) {
	suspend := EditObject(func(e *Experiment) { e.Spec.RunPolicy.Suspend = true })
	everyPod := WantChildren("head", "rollout-0", "rollout-1", "trainer-0", "trainer-1")
	for name, steps := range map[string][]Step{
		"succeeds with its trainers":         {Finish(), Want(status.Succeeded), WantChildren("trainer-0", "trainer-1")},
		"replaces a head that exits with 0":  {Exit("head", 0), WantAttempt("head", 1), WantCounts(0, 0), Start(), Want(status.Running)},
		"runs on without a rollout worker":   {Exit("rollout-0", 1), Block("rollout-0", "ImagePullBackOff"), Want(status.Running), WantCounts(0, 0)},
		"restarts its trainers together":     {Preempt("trainer-1"), WantAttempt("trainer-0", 1), WantAttempt("head", 0)},
		"refuses too many rollout workers":   {EditObject(func(e *Experiment) { e.Spec.Rollouts = 300 }), Want(status.Stalled, "spec.rollouts", "256")},
		"keeps its furthest step":            {Annotate("trainer-0", stepKey, "7"), wantStep(7), Exit("trainer-0", 1), Start(), wantStep(7)},
		"counts a hang once":                 {Wait(hangLimit - time.Second), WantCounts(0, 0), Wait(time.Second), Want(status.Restarting, "Hung"), WantCounts(1, 0)},
		"takes progress for no hang":         {Wait(hangLimit / 2), Annotate("trainer-0", stepKey, "1"), Wait(hangLimit / 2), WantCounts(0, 0)},
		"suspends after its checkpoint":      {suspend, wantAsked, everyPod, Exit("trainer-0", 0), Want(status.Reconciling, "checkpoint"), Exit("trainer-1", 0), Want(status.Suspended), WantChildren()},
		"suspends without one, in time":      {suspend, Wait(checkpointLimit - time.Second), everyPod, Wait(time.Second), Want(status.Suspended), WantChildren()},
		"stalls without its checkpoints":     {Delete("PersistentVolumeClaim", "checkpoints-j"), Want(status.Stalled, status.ReasonResourceLost)},
		"can be suspended without a runtime": {Delete("Runtime", "ray"), Want(status.Stalled, status.ReasonUnresolved, "ray"), everyPod, suspend, WantChildren()},
		"goes on when its runtime is back":   {Delete("Runtime", "ray"), Exit("head", 1), Put(sharedRuntime("")), WantAttempt("head", 1)},
	} {
		t.Run(name, func(t *testing.T) { Play(t, Object(configFor(""), experiment(), sharedRuntime("gpu")), steps...) })
	}
}

func TestOnlyTrainersAreWiredForPyTorch(t *testing.T) {
	run := Play(t, Object(configFor(""), experiment(), sharedRuntime("gpu")))
	trainers, heads := fixture.Env(run.Pod("trainer-1").Spec.Containers[0]), fixture.Env(run.Pod("head").Spec.Containers[0])
	if trainers["WORLD_SIZE"] != "2" || trainers["RANK"] != "1" || trainers["MASTER_ADDR"] != "j-trainer-0" || heads["RAY_ADDRESS"] != "j-head.j:6379" || heads["WORLD_SIZE"] != "" {
		t.Errorf("got %v and %v", trainers, heads)
	}
}

func TestUnderFaults(t *testing.T) {
	Stress(t, StressOptions{Seeds: 150}, Object(configFor(""), experiment(), sharedRuntime("gpu")))
}
