package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// standIn is a supervisor whose processes start and stop at once. It crashes when it is told to.
func standIn(ctx context.Context, pod *corev1.Pod, key []byte, crash <-chan struct{}, started *atomic.Int32) {
	var config protocol.Config
	_ = json.Unmarshal([]byte(fixture.Env(pod.Spec.Containers[0])[protocol.ConfigVariable]), &config) // else every call fails
	report := protocol.Report{Child: string(pod.UID), Pod: string(pod.UID), Attempt: protocol.NoAttempt, State: protocol.Waiting, Patience: config.Interval}
	if crash != nil {
		report.Patience = 20 * time.Millisecond
	}
	for ctx.Err() == nil {
		select {
		case <-crash:
			report.State, report.Code = protocol.Failed, 1
		default:
		}
		report.Sequence++
		body, _ := json.Marshal(report)
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, config.URL, bytes.NewReader(body))
		request.Header.Set(protocol.SignatureHeader, protocol.Signature(key, body))
		var order protocol.Order
		response, err := http.DefaultClient.Do(request)
		if err == nil {
			err = json.NewDecoder(response.Body).Decode(&order)
			_ = response.Body.Close()
		}
		switch {
		case err != nil:
			time.Sleep(200 * time.Millisecond)
		case order.Attempt > report.Attempt:
			report.Attempt, report.State, report.StartAge = order.Attempt, protocol.Waiting, 0
		case order.Start && report.State == protocol.Waiting:
			report.State, report.StartAge, report.Worked = protocol.Running, 1, true
			started.Add(1)
		}
	}
}

// writes counts the calls that the API server has had that could change a pod, a job or an event.
func (s site) writes() (count int) {
	metrics, err := kubernetes.NewForConfigOrDie(s.Config).RESTClient().Get().AbsPath("/metrics").DoRaw(s.Context())
	must(s, err)
	for line := range strings.Lines(string(metrics)) {
		has := func(label string, values ...string) bool {
			return slices.ContainsFunc(values, func(value string) bool { return strings.Contains(line, ","+label+`="`+value+`"`) })
		}
		if strings.HasPrefix(line, "apiserver_request_total{") && has("resource", "pods", "pytorchjobs", "events") && has("verb", "POST", "PUT", "PATCH", "DELETE") {
			calls, err := strconv.Atoi(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]))
			must(s, err)
			count += calls
		}
	}
	return count
}

// restartInPlace runs a job of some pods, crashes one, and returns the writes and the time until it runs again.
func (s site) restartInPlace(pods int32) (writes int, took time.Duration) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(s, err)
	must(s, listener.Close())
	s.operate("--supervisor-image=supervisor", "--supervisor-bind-address="+listener.Addr().String())
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	job := s.torch("j", pods-1)
	job.Spec.RunPolicy = jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true}
	for _, role := range job.Spec.ReplicaSpecs {
		role.Template.Spec.Containers[0].Command = []string{"train"}
	}
	s.create(job)
	s.await(job, status.Running, "")

	var secret corev1.Secret
	must(s, s.get("j-pytorchjob-supervisor", &secret))
	crashes := map[string]chan struct{}{"j-master-0": make(chan struct{})}
	var started atomic.Int32
	var running sync.WaitGroup
	s.Cleanup(running.Wait)
	for name, pod := range s.Pods(s, s.namespace) {
		running.Go(func() { standIn(s.Context(), pod, secret.Data[protocol.KeyFile], crashes[name], &started) })
	}
	untilStarted := func(want int32) {
		eventually(s, func() error {
			if got := started.Load(); got != want {
				return fmt.Errorf("%d starts, want %d", got, want)
			}
			return nil
		})
	}
	untilStarted(pods)
	s.await(job, status.Running, "")

	before, crashed := s.writes(), time.Now()
	crashes["j-master-0"] <- struct{}{}
	untilStarted(2 * pods)
	took = time.Since(crashed)
	if got := s.await(job, status.Running, ""); got.Failures != 1 || got.InPlace.Restarts != 1 {
		s.Errorf("got %+v", got)
	}
	return s.writes() - before, took
}

func TestARestartInPlaceWritesEachPodOnce(t *testing.T) {
	const pods = 40
	// The stand-in kubelet writes nothing for a pod that stays ready.
	if writes, _ := newSite(t, newCluster(t)).restartInPlace(pods); writes < pods || writes > 2*pods {
		t.Errorf("%d writes for %d pods", writes, pods)
	}
}

func BenchmarkRestartInPlace(b *testing.B) {
	c := newCluster(b)
	for b.Loop() {
		writes, took := newSite(b, c).restartInPlace(1000)
		b.ReportMetric(float64(writes)/1000, "writes/pod")
		b.ReportMetric(took.Seconds(), "s-restart")
	}
}
