package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/primitives"
	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs/pods"
)

// TestMain lets the test binary be the operator, so that it can be killed.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_OPERATOR") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

var must = testcluster.Must

// A saboteur kills n%4 of run n's workers, several at once if it can, and then lets its launcher finish.
type saboteur struct {
	sync.Mutex
	killed map[string]sets.Set[types.UID]
}

func (s *saboteur) exit(pod *corev1.Pod, all map[string]*corev1.Pod) *int32 {
	s.Lock()
	defer s.Unlock()
	run := pod.Labels["hpc.example.com/run"]
	n, _ := strconv.Atoi(run[1:])
	if s.killed[run] == nil {
		s.killed[run] = sets.New[types.UID]()
	}
	killed := s.killed[run]
	if pod.Labels["hpc.example.com/role"] == "worker" {
		// A duplicate is deleted and not judged, so only a pod that is alone at its index is killed.
		if killed.Len() < n%4 && twins(pod, all) == 1 {
			killed.Insert(pod.UID)
		}
		if killed.Has(pod.UID) {
			return new(int32(137))
		}
		return nil
	}
	for _, other := range all {
		if killed.Has(other.UID) {
			return nil
		}
	}
	if killed.Len() < n%4 {
		return nil
	}
	return new(int32(0))
}

func twins(pod *corev1.Pod, all map[string]*corev1.Pod) (n int) {
	for _, other := range all {
		if other.Spec.Hostname == pod.Spec.Hostname {
			n++
		}
	}
	return n
}

func TestEachFailureIsCountedOnceThroughKills(t *testing.T) {
	const runs = 24
	c := testcluster.Start(t, "../../crd", primitives.AddToScheme)
	c.CreateYAML(t, "", testcluster.SchemalessCRD("podgroups", gang.Volcano().Kind))
	namespace := c.Namespace(t)
	c.RunKubelet(t, namespace, testcluster.Kubelet{Exit: (&saboteur{killed: map[string]sets.Set[types.UID]{}}).exit})
	for n := range runs {
		c.CreateYAML(t, namespace, fmt.Sprintf(`{apiVersion: hpc.example.com/v1, kind: MPIRun, metadata: {name: r%d},
  spec: {image: solver, command: [mpirun, /opt/pi], workers: 2, workerLimits: {cpu: "3"}, backoffLimit: 2}}`, n))
	}

	var list primitives.MPIRunList
	// survey admits every gang, as Volcano would, and measures how much has happened.
	survey := func() (finished int, progress int32) {
		groups := &unstructured.UnstructuredList{}
		groups.SetGroupVersionKind(gang.Volcano().Kind)
		_ = c.List(t.Context(), groups, client.InNamespace(namespace)) // its CRD may not be served yet
		for _, group := range groups.Items {
			if spec := fmt.Sprint(group.Object["spec"]); spec != "map[minMember:3 minResources:map[cpu:6]]" {
				t.Errorf("the gang is %s", spec)
			}
			if group.Object["status"] == nil {
				must(t, c.Patch(t.Context(), &group, client.RawPatch(types.MergePatchType, []byte(`{"status":{"phase":"Inqueue"}}`))))
			}
		}
		must(t, c.List(t.Context(), &list, client.InNamespace(namespace)))
		for _, run := range list.Items {
			progress += run.Status.Failures + int32(len(run.Status.Conditions))
			if meta.IsStatusConditionTrue(run.Status.Conditions, "Complete") || meta.IsStatusConditionTrue(run.Status.Conditions, "Failed") {
				finished++
			}
		}
		return finished, progress
	}

	env := []string{"BE_THE_OPERATOR=1", "KUBECONFIG=" + c.Kubeconfig(t, "operator", "system:masters")}
	random := rand.New(rand.NewPCG(1, 1))
	kills := 0
	// Each of the operator's lives ends soon after it has got something done.
	for finished, progress := survey(); finished < runs; kills++ {
		before := progress
		kill := testcluster.Run(t, env, os.Args[0])
		testcluster.Eventually(t, func() error {
			if finished, progress = survey(); progress == before {
				return errors.New("no progress")
			}
			return nil
		})
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		kill()
		finished, progress = survey()
	}
	if t.Log(kills, "kills"); kills < 3 {
		t.Error("that is too few to show anything")
	}

	for _, run := range list.Items {
		n, _ := strconv.Atoi(run.Name[1:])
		want := fmt.Sprint([]string{"Complete", "Complete", "Complete", "Failed"}[n%4], " ", n%4)
		if got := fmt.Sprint(run.Status.Conditions[len(run.Status.Conditions)-1].Type, " ", run.Status.Failures); got != want {
			t.Errorf("%s is %s, want %s", run.Name, got, want)
		}
	}

	testcluster.Run(t, env, os.Args[0])
	testcluster.Eventually(t, func() error {
		for name, pod := range c.Pods(t, namespace) {
			if !regexp.MustCompile(`^r\d+-(launcher|worker)-\w{5}$`).MatchString(name) || pod.Spec.SchedulerName != "volcano" || !pods.Terminal(pod) {
				return fmt.Errorf("%s is left, in phase %s, for %s", name, pod.Status.Phase, pod.Spec.SchedulerName)
			}
		}
		return nil
	})
}
