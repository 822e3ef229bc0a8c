package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httputil"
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
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/primitives"
	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs/jobstest"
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

// A saboteur kills both workers in each of run n's first n%4 attempts, and then lets its launcher finish.
type saboteur struct {
	sync.Mutex
	// hub reaches the operator, and key reads a run's Secret. The hub is nil unless the pods are supervised.
	hub         http.Handler
	key         func(run string) map[string][]byte
	supervisors jobstest.Supervisors
	killed      sets.Set[types.UID]
	// firstAttempt has each pod that was made for attempt 0.
	firstAttempt sets.Set[types.UID]
}

const attemptLabel = "hpc.example.com/attempt"

func (s *saboteur) exit(pod *corev1.Pod, all map[string]*corev1.Pod) *int32 {
	s.Lock()
	defer s.Unlock()
	run := pod.Labels["hpc.example.com/run"]
	if pod.Labels[attemptLabel] == "0" {
		s.firstAttempt.Insert(pod.UID)
	}
	if s.hub != nil {
		s.supervisors.Play(s.hub, s.key(run), time.Now(), *pod)
	}
	if code, exited := s.supervisors.Exited(pod); exited {
		return &code
	}
	if s.killed.Has(pod.UID) {
		return ptr.To[int32](137)
	}

	n, _ := strconv.Atoi(run[1:])
	attempt, _ := strconv.Atoi(pod.Labels[attemptLabel])
	peers := s.runningPeers(pod, all)
	switch {
	case len(peers) != 3 || pod.Labels["hpc.example.com/role"] != "launcher":
	case attempt == n%4:
		return ptr.To[int32](0)
	default:
		for _, peer := range peers {
			if peer != pod && (s.hub == nil || s.supervisors.Crash(peer, 137, time.Now()) != nil) {
				s.killed.Insert(peer.UID)
			}
		}
	}
	return nil
}

// runningPeers lists the pods of a pod's run and attempt whose program runs. A duplicate is deleted
// and not judged, so only a pod that is alone at its index counts.
func (s *saboteur) runningPeers(pod *corev1.Pod, all map[string]*corev1.Pod) []*corev1.Pod {
	var peers []*corev1.Pod
	for _, other := range all {
		attempt, runs := s.supervisors.Running(other)
		runs = s.hub == nil || (runs && fmt.Sprint(attempt) == other.Labels[attemptLabel])
		same := other.Spec.Subdomain == pod.Spec.Subdomain && other.Labels[attemptLabel] == pod.Labels[attemptLabel]
		if same && runs && pods.Ready(other) && other.DeletionTimestamp == nil && twins(other, all) == 1 && !s.killed.Has(other.UID) {
			peers = append(peers, other)
		}
	}
	return peers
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
	t.Run("with new pods", func(t *testing.T) { testKills(t, false) })
	t.Run("in place", func(t *testing.T) { testKills(t, true) })
}

func testKills(t *testing.T, inPlace bool) {
	const runs = 24
	c := testcluster.Start(t, "../../crd", primitives.AddToScheme)
	c.CreateYAML(t, "", testcluster.SchemalessCRD("podgroups", gang.Volcano().Kind))
	namespace := c.Namespace(t)
	s := &saboteur{killed: sets.New[types.UID](), firstAttempt: sets.New[types.UID]()}
	command := []string{os.Args[0]}
	if inPlace {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		must(t, err)
		must(t, listener.Close())
		address := listener.Addr().String()
		command = append(command, "--supervisor-image=supervisor", "--supervisor-url=http://"+address, "--supervisor-bind-address="+address)
		s.hub = &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, ErrorHandler: func(http.ResponseWriter, *http.Request, error) {}}
		s.key = func(run string) map[string][]byte {
			secret := &corev1.Secret{}
			_ = c.Get(t.Context(), types.NamespacedName{Namespace: namespace, Name: run + "-supervisor"}, secret) // the next round tries again
			return secret.Data
		}
	}
	c.RunKubelet(t, namespace, testcluster.Kubelet{Exit: s.exit})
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
		kill := testcluster.Run(t, env, command...)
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

	s.Lock()
	for name, pod := range c.Pods(t, namespace) {
		if kept := s.firstAttempt.Has(pod.UID); pod.Labels[attemptLabel] != "0" && kept != inPlace {
			t.Errorf("%s has attempt %s, and has been kept: %t", name, pod.Labels[attemptLabel], kept)
		}
	}
	s.Unlock()
	testcluster.Run(t, env, command...)
	testcluster.Eventually(t, func() error {
		for name, pod := range c.Pods(t, namespace) {
			if !regexp.MustCompile(`^r\d+-(launcher|worker)-\w{5}$`).MatchString(name) || pod.Spec.SchedulerName != "volcano" || !pods.Terminal(pod) {
				return fmt.Errorf("%s is left, in phase %s, for %s", name, pod.Status.Phase, pod.Spec.SchedulerName)
			}
		}
		return nil
	})
}
