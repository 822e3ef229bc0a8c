package jobs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
)

func TestASpecThatWouldCostTooMuchIsRefused(t *testing.T) {
	huge := strings.Repeat("[a-z]{1000}", 93)
	patterned := func(patterns ...string) jobs.Job {
		return crew(1, jobs.RunPolicy{FailureRules: []jobs.FailureRule{{Action: jobs.FailJob, MessagePatterns: patterns}}})
	}
	set := fixture.JobSet(jobset.Spec{
		ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1)},
		FailurePolicy:  &jobset.FailurePolicy{Rules: []jobset.FailureRule{{Action: jobset.FailJobSet, OnJobFailureMessagePatterns: []string{huge}}}},
	})
	bulky := crew(100_000, jobs.RunPolicy{})
	bulky.Roles[0].Template.Spec.Containers[0].Args = []string{strings.Repeat("x", 100_000)}
	for name, c := range map[string]struct {
		job  jobs.Job
		says string
	}{
		"a short pattern that expands":    {patterned(huge), "messagePatterns[0]"},
		"a repeated class of all letters": {patterned(`^\pL{900}$`), "a pattern may have 5000"},
		"many patterns that each fit":     {patterned(slices.Repeat([]string{"a{1000}"}, 21)...), "past 20000 steps in all"},
		"too many patterns":               {patterned(slices.Repeat([]string{"a"}, 257)...), "256 patterns"},
		"a long pattern":                  {patterned(strings.Repeat("a", 1025)), "1024 bytes"},
		"a progress pattern":              {supervised(jobs.RunPolicy{ProgressPattern: huge}), "progressPattern"},
		"a JobSet's pattern":              {set, "onJobFailureMessagePatterns[0]"},
		"a large template many times":     {bulky, "they may take 256"},
		"too many taints to avoid":        {crew(1, jobs.RunPolicy{AvoidNodes: &jobs.NodePolicy{Taints: slices.Repeat([]string{"a"}, 257)}}), "avoidNodes"},
	} {
		t.Run(name, func(t *testing.T) {
			if errs := jobs.Validate(c.job); len(errs) != 1 || !strings.Contains(errs[0].Error(), c.says) {
				t.Errorf("got %.300v", errs)
			}
		})
	}

	usual := slices.Repeat([]string{`(?i)NCCL.{0,80}(timeout|unhandled \w+ error)`, `(?m)^CUDA error: .*ECC`}, 25)
	if errs := jobs.Validate(patterned(usual...)); len(errs) > 0 {
		t.Error(errs)
	}
}

func TestOnePassBuildsFewLargePods(t *testing.T) {
	job := crew(400, jobs.RunPolicy{})
	job.Roles[0].Template.Spec.Containers[0].Args = slices.Repeat([]string{"x"}, 150_000)
	if plan := decide(t, job, jobs.Snapshot{Now: Epoch(), Live: true}); len(plan.Create) == 0 || len(plan.Create) > 20 || !plan.More {
		t.Errorf("it builds %d pods, and More is %v", len(plan.Create), plan.More)
	}
}
