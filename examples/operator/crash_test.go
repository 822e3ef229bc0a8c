package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
)

// failAsNumbered has job n's worker fail n%4 times. Its master then succeeds.
func failAsNumbered(pod *corev1.Pod, all map[string]*corev1.Pod) *int32 {
	job := pod.Labels["training.kubeflow.org/job-name"]
	worker := all[job+"-worker-0"]
	if worker == nil {
		return nil
	}
	n, _ := strconv.Atoi(job[1:])
	attempt, _ := strconv.Atoi(worker.Labels["training.kubeflow.org/attempt"])
	if fails := attempt < n%4; fails && pod == worker {
		return ptr.To[int32](137)
	} else if !fails && pod != worker {
		return ptr.To[int32](0)
	}
	return nil
}

func (s site) submitFailingJobs() {
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{Exit: failAsNumbered})
	for n := range 100 {
		job := s.torch(fmt.Sprint("j", n), 1)
		if job.Spec.RunPolicy.BackoffLimit = ptr.To[int32](2); n >= 50 {
			job.Spec.RunPolicy.OnFailure = jobs.RestartJob
		}
		s.create(job)
	}
}

// outcomes has each finished job's outcome and counts, and progress is how much has happened to all.
func (s site) outcomes() (outcomes map[string]string, progress int32) {
	var list v1.PyTorchJobList
	must(s, s.List(s.Context(), &list, client.InNamespace(s.namespace)))
	outcomes = map[string]string{}
	for _, job := range list.Items {
		got := job.Status
		if progress += got.Failures + int32(got.ObservedGeneration); got.Finished() {
			outcomes[job.Name] = fmt.Sprint(got.State(), " failures=", got.Failures, " disruptions=", got.Disruptions, " restarts=", got.Restarts)
			progress++
		}
	}
	return outcomes, progress
}

func TestKillingTheOperatorChangesNoOutcomeOrCount(t *testing.T) {
	c := newCluster(t)
	var want map[string]string
	t.Run("undisturbed", func(t *testing.T) {
		s := newSite(t, c)
		s.submitFailingJobs()
		s.operate("--enable-scheme=pytorchjob")
		eventually(t, func() error {
			if time.Sleep(time.Second); len(want) < 100 {
				want, _ = s.outcomes()
				return fmt.Errorf("%d have finished", len(want))
			}
			return nil
		})
		if want["j2"] != "Succeeded failures=2 disruptions=0 restarts=0" || want["j99"] != "Failed failures=3 disruptions=0 restarts=2" {
			t.Fatalf("got %v", want)
		}
	})
	t.Run("killed", func(t *testing.T) {
		s := newSite(t, c)
		s.submitFailingJobs()
		random := rand.New(rand.NewPCG(1, 1))
		got, progress := s.outcomes()
		kills := 0
		for ; len(got) < 100; kills++ { // each life ends soon after it has got something done
			kill, before := s.operate("--enable-scheme=pytorchjob", "--controller-threads=4"), progress
			eventually(t, func() error {
				if got, progress = s.outcomes(); progress == before {
					return errors.New("no progress")
				}
				return nil
			})
			time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
			kill()
		}
		if diff := cmp.Diff(want, got); diff != "" || kills < 3 {
			t.Errorf("after %d kills: %s", kills, diff)
		}
		t.Log(kills, "kills")
	})
}
