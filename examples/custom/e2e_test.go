//go:build e2e

package main

import (
	"testing"

	"github.com/jobkit/jobkit/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func TestRealJAX(t *testing.T) {
	run := trainRun()
	main := &run.Spec.Workers.Template.Spec.Containers[0]
	main.Image, main.Command = "jax", []string{"python", e2e.Script(t, "gather.py")}
	run.Spec.RunPolicy.BackoffLimit = new(int32(0))
	e2e.Submit(t, describe(run)).WantResults("rank=0 size=2 sum=3 host=j-worker-0", "rank=1 size=2 sum=3 host=j-worker-1")
}
