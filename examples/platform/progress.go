package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/jobkit/jobkit/jobs"
)

const (
	// A trainer reports its step in one annotation of its pod, and is asked for a checkpoint in another.
	stepKey       = "rl.example.com/step"
	checkpointKey = "rl.example.com/checkpoint"

	hangLimit       = 10 * time.Minute
	checkpointLimit = 2 * time.Minute
)

func stepOf(t jobs.Topology) (step int64) {
	for _, child := range t.Children {
		reported, _ := strconv.ParseInt(child.Object.GetAnnotations()[stepKey], 10, 64) // most pods report none
		step = max(step, reported)
	}
	return step
}

// progressOf changes whenever the trainers make a step, or start again.
func progressOf(t jobs.Topology) string {
	return fmt.Sprint(t.Job.Status.Attempt(trainer, 0), "/", len(t.Ready(trainer)), "/", stepOf(t))
}

func rememberProgress(t jobs.Topology) (jobs.Wiring, error) {
	if progress := progressOf(t); progress != t.Job.Status.Memory["progress"] {
		return jobs.Wiring{Memory: map[string]string{"progress": progress, "since": t.Now.UTC().Format(time.RFC3339)}}, nil
	}
	return jobs.Wiring{}, nil
}

// findHang gives up on trainers that all run and make no progress.
func findHang(t jobs.Topology) (jobs.Findings, error) {
	memory := t.Job.Status.Memory
	if progressOf(t) != memory["progress"] || len(t.Ready(trainer)) < int(t.Job.Role(trainer).Replicas) {
		return jobs.Findings{}, nil
	}
	since, err := time.Parse(time.RFC3339, memory["since"])
	if wait := since.Add(hangLimit).Sub(t.Now); wait > 0 || err != nil {
		return jobs.Findings{RequeueAfter: wait}, err
	}
	return jobs.Findings{Failed: []jobs.Finding{{Role: trainer, Reason: "Hung", Message: "no step for " + hangLimit.String()}}}, nil
}

// askForCheckpoint holds a suspension up until the trainers have saved their work and exited.
func askForCheckpoint(t jobs.Topology) (jobs.Wiring, error) {
	asked := t.Job.Status.HoldTime
	if asked == nil || len(t.Ready(trainer)) == 0 {
		return jobs.Wiring{}, nil
	}
	return jobs.Wiring{
		Hold: &jobs.Hold{Message: "the trainers are writing a checkpoint", Limit: checkpointLimit},
		Annotate: func(jobs.Child) map[string]string {
			return map[string]string{checkpointKey: asked.UTC().Format(time.RFC3339)}
		},
	}, nil
}
