package policy_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/jobs/policy"
)

const annotation = "example.com/failure"

// A server keeps every version of a job's count and of its failed pods, so that caches can lag.
type server struct {
	counts []int32
	pods   []map[string]*corev1.Pod
}

func (s *server) count() int32 { return s.counts[len(s.counts)-1] }

func (s *server) current() map[string]*corev1.Pod { return s.pods[len(s.pods)-1] }

// put stores a pod, or with nil deletes it.
func (s *server) put(name string, pod *corev1.Pod) {
	next := maps.Clone(s.current())
	delete(next, name)
	if pod != nil {
		pod.Name, pod.ResourceVersion = name, fmt.Sprint(len(s.pods))
		next[name] = pod
	}
	s.pods = append(s.pods, next)
}

// pass reads the given versions, and crashes once it has made so many writes.
func (s *server) pass(t *rapid.T, countVersion, podsVersion, writes int) {
	tally, err := policy.CountOnce(annotation, s.counts[countVersion], slices.Collect(maps.Values(s.pods[podsVersion])))
	if err != nil {
		t.Fatal(err)
	}
	for _, pod := range tally.Update {
		stored := s.current()[pod.Name]
		if writes--; writes < 0 || stored == nil || stored.ResourceVersion != pod.ResourceVersion {
			return
		}
		s.put(pod.Name, pod)
	}
	if tally.Count != s.counts[countVersion] {
		if writes--; writes < 0 || countVersion != len(s.counts)-1 {
			return
		}
		s.counts = append(s.counts, tally.Count)
	}
	for _, pod := range tally.Counted {
		if writes--; writes < 0 {
			return
		}
		s.put(pod.Name, nil)
	}
}

func TestEachFailureIsCountedOnceThroughCrashesAndStaleCaches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			s := &server{counts: []int32{0}, pods: []map[string]*corev1.Pod{{}}}
			var failures int32
			countVersion, podsVersion := 0, 0
			for range rapid.IntRange(5, 40).Draw(t, "turns") {
				if rapid.IntRange(0, 2).Draw(t, "turn") == 0 {
					failures++
					s.put(fmt.Sprint(rapid.IntRange(0, 9).Draw(t, "name"), "-", failures), &corev1.Pod{})
					continue
				}
				countVersion = rapid.IntRange(countVersion, len(s.counts)-1).Draw(t, "count's version")
				podsVersion = rapid.IntRange(podsVersion, len(s.pods)-1).Draw(t, "pods' version")
				s.pass(t, countVersion, podsVersion, rapid.IntRange(0, 6).Draw(t, "writes"))
				if s.count() > failures {
					t.Fatalf("%d failures were counted as %d", failures, s.count())
				}
			}
			for range 2 {
				s.pass(t, len(s.counts)-1, len(s.pods)-1, 1000)
			}
			if s.count() != failures || len(s.current()) > 0 {
				t.Fatalf("%d failures were counted as %d, and %d pods are left", failures, s.count(), len(s.current()))
			}
		}
	})
}

func TestCountOnceWithOddInput(t *testing.T) {
	numbered := func(name, number string) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{annotation: number}}}
	}
	twice := numbered("a", "1")
	tally, err := policy.CountOnce(annotation, 1, []*corev1.Pod{twice, nil, numbered("b", "1"), numbered("c", "0"), numbered("d", "x"), twice})
	if err != nil || tally.Count != 4 || len(tally.Update) != 3 || len(tally.Counted) != 1 {
		t.Errorf("got %+v and %v", tally, err)
	}
	for key, stored := range map[string]int32{"": 0, "no spaces": 0, "negative": -1, "huge": 1 << 29} {
		if _, err := policy.CountOnce(key, stored, nil); err == nil {
			t.Errorf("%q and %d were taken", key, stored)
		}
	}
}
