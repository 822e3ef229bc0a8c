package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jobkit/jobkit/jobs/queue"
)

// The job "day" runs all day on one GPU, "whole" needs all four, and "brief" takes ten minutes on one.
const fixedDurations = `application,batch_size,gpus,nodes,seconds
day,8,1,1,86400
whole,8,4,1,3600
brief,8,1,1,600
`

// replayFixed plays some jobs and then a stream of brief ones for two days, with none preemptible.
// It returns the figures of first-fit, and of each policy.
func replayFixed(t *testing.T, first string) (plain figures, byPolicy map[queue.Policy]figures) {
	t.Helper()
	var workload strings.Builder
	workload.WriteString(heading + first)
	for at := 20; at < 2*86400; at += 300 {
		fmt.Fprintf(&workload, "b%d,%d,brief,1,8\n", at, at)
	}
	models, err := readDurations(file(t, fixedDurations))
	if err != nil {
		t.Fatal(err)
	}
	arrivals, err := readWorkload(file(t, workload.String()), models, 4)
	if err != nil {
		t.Fatal(err)
	}
	play := func(s scheduler) figures {
		r, err := replay(arrivals, s, 4)
		if err != nil {
			t.Fatal(err)
		}
		return figuresOf([]result{r})
	}
	o := options{mode: rigid, nodes: 1, gpusPerNode: 4}
	byPolicy = map[queue.Policy]figures{}
	for _, policy := range []queue.Policy{queue.FirstCome, queue.ShortestFirst} {
		byPolicy[policy] = play(newQueued(o, policy))
	}
	return play(firstFit{o}), byPolicy
}

func TestADayLongJobThatKeepsALargeOneOutHoldsUpNoOther(t *testing.T) {
	plain, byPolicy := replayFixed(t, "long,0,day,1,8\nlarge,10,whole,4,8\n")
	for policy, got := range byPolicy {
		if t.Logf("%s takes %.2f times first-fit's mean", policy, got.mean/plain.mean); got.mean > 1.25*plain.mean || got.longestWait > 25*3600 {
			t.Errorf("%s has %+v, and first-fit %+v", policy, got, plain)
		}
	}
}

func TestAStreamOfBriefJobsStarvesNoLargeOne(t *testing.T) {
	plain, byPolicy := replayFixed(t, "early,0,brief,1,8\nlarge,10,whole,4,8\n")
	if plain.longestWait < 48*3600 {
		t.Fatalf("the stream lets it in even under first-fit: %+v", plain)
	}
	for policy, hours := range map[queue.Policy]float64{queue.FirstCome: 2.5, queue.ShortestFirst: 6.5} {
		if got := byPolicy[policy]; got.longestWait > hours*3600 || got.mean > 1.25*plain.mean {
			t.Errorf("%s has %+v, and first-fit %+v", policy, got, plain)
		}
	}
}
