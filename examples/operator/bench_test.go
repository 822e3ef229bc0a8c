package main

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

// timeToPods is how long it takes, from the start of submit, until a namespace has 1,000 more pods.
func (s site) timeToPods(submit func()) time.Duration {
	watcher, err := client.NewWithWatch(s.Config, client.Options{})
	must(s, err)
	var pods corev1.PodList
	must(s, s.List(s.Context(), &pods, client.InNamespace(s.namespace)))
	version, start, submitted := pods.ResourceVersion, time.Now(), make(chan struct{})
	go func() { defer close(submitted); submit() }()
	for seen := 0; seen < 1000; { // the server ends a watch that falls behind
		events, err := watcher.Watch(s.Context(), &pods, &client.ListOptions{Namespace: s.namespace, Raw: &metav1.ListOptions{ResourceVersion: version}})
		must(s, err)
		for event := range events.ResultChan() {
			if version, seen = event.Object.(*corev1.Pod).ResourceVersion, seen+1; seen == 1000 {
				break
			}
		}
		events.Stop()
	}
	<-submitted
	return time.Since(start)
}

func (s site) createAll(n int, object func(i int) client.Object) {
	var clients errgroup.Group
	clients.SetLimit(16)
	for i := range n {
		clients.Go(func() error { return s.Create(s.Context(), object(i)) })
	}
	if err := clients.Wait(); err != nil {
		s.Error(err)
	}
}

// BenchmarkCreatePods holds the time to make 1,000 pods against the floor: the time
// that the same API server takes for 1,000 bare pods from 16 clients.
func BenchmarkCreatePods(b *testing.B) {
	for _, count := range []int{1, 100} {
		b.Run(fmt.Sprint(count, "-jobs"), func(b *testing.B) {
			c := newCluster(b)
			var floor, took time.Duration
			for b.Loop() {
				bare, s := newSite(b, c), newSite(b, c)
				floor += bare.timeToPods(func() {
					bare.createAll(1000, func(i int) client.Object {
						return &corev1.Pod{ObjectMeta: bare.meta(fmt.Sprint("p", i)), Spec: jobstest.Replicas(1, "").Template.Spec}
					})
				})
				kill, probe := s.operate("--kube-api-qps=100000", "--kube-api-burst=100000"), s.torch("probe", 0)
				probe.Spec.RunPolicy.Suspend = true
				s.create(probe)
				s.await(probe, status.Suspended, "")
				took += s.timeToPods(func() {
					s.createAll(count, func(i int) client.Object { return s.torch(fmt.Sprint("j", i), int32(1000/count-1)) })
				})
				kill()
			}
			b.ReportMetric(floor.Seconds()/float64(b.N), "s-floor")
			b.ReportMetric(took.Seconds()/floor.Seconds(), "times-floor")
		})
	}
}
