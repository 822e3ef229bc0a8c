//go:build load

// Package loadtest measures an operator on a real API server. It knows the operator only as a
// command that reads KUBECONFIG, so any that serves the same kinds can be measured. Run make load.
package loadtest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/jobkit/jobkit/internal/rigs/testcluster"
)

var (
	operatorCommand = flag.String("operator", "", "the operator's `command`, with its arguments")
	crds            = flag.String("crds", "", "`folder` with its CRDs")
)

var must = testcluster.Must

const (
	namespace = "default"
	// clients is how many calls the benchmark makes at once.
	clients = 16
	// auditPolicy logs one line for each write of the operator's, accepted or not.
	auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, users: [operator], verbs: [create, update, patch, delete, deletecollection]}]`
)

// A bench is a new control plane, on which an operator may run.
type bench struct {
	*testcluster.Cluster
	*testing.B
	typed    kubernetes.Interface
	auditLog string
	operator procfs.Proc
}

// newBench gives a benchmark that is run once a control plane of its own.
func newBench(b *testing.B) *bench {
	b.Helper()
	if *operatorCommand == "" || *crds == "" || b.N != 1 {
		b.Fatal("these benchmarks need -operator, -crds and -benchtime 1x: run make load")
	}
	policy, auditLog := filepath.Join(b.TempDir(), "policy.yaml"), filepath.Join(b.TempDir(), "audit.log")
	must(b, os.WriteFile(policy, []byte(auditPolicy), 0o600))
	c := testcluster.StartWithFlags(b, *crds, map[string]string{"audit-policy-file": policy, "audit-log-path": auditLog})
	config := *c.Config
	config.ContentType = "application/vnd.kubernetes.protobuf"
	b.ReportMetric(0, "ns/op") // it would be mostly the set-up
	return &bench{Cluster: c, B: b, typed: kubernetes.NewForConfigOrDie(&config), auditLog: auditLog}
}

// operate starts the operator, and waits until it has nothing to do.
func (b *bench) operate(flags ...string) {
	env := []string{"KUBECONFIG=" + b.Kubeconfig(b, "operator", "system:masters")}
	id, _ := testcluster.RunProcess(b, env, append(strings.Fields(*operatorCommand), flags...)...)
	var err error
	b.operator, err = procfs.NewProc(id)
	must(b, err)
	b.awaitRest()
}

// awaitRest waits for three seconds in which the operator writes nothing and hardly works.
func (b *bench) awaitRest() {
	testcluster.Eventually(b, func() error {
		cpu, writes := b.cpuSeconds(), b.writes("")
		time.Sleep(3 * time.Second)
		if cpu, writes = b.cpuSeconds()-cpu, b.writes("")-writes; cpu > 0.05 || writes > 0 {
			return fmt.Errorf("the operator still works: %.2f s of CPU and %.0f writes in 3 s", cpu, writes)
		}
		return nil
	})
}

func (b *bench) cpuSeconds() float64 {
	stat, err := b.operator.Stat()
	must(b, err)
	if stat.State == "Z" {
		b.Fatal("the operator has exited")
	}
	return stat.CPUTime()
}

func (b *bench) memory() (peakMiB, nowMiB float64) {
	status, err := b.operator.NewStatus()
	must(b, err)
	return float64(status.VmHWM) / (1 << 20), float64(status.VmRSS) / (1 << 20)
}

// writes counts the operator's writes so far to a resource, or to all if that is empty.
func (b *bench) writes(resource string) float64 {
	log, err := os.ReadFile(b.auditLog)
	must(b, err)
	return float64(strings.Count(string(log), `"objectRef":{"resource":"`+resource))
}

func (b *bench) parse(manifest string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	must(b, yaml.Unmarshal([]byte(manifest), object))
	object.SetNamespace(namespace)
	return object
}

// forEach calls a function with each number below n, from several clients.
func (b *bench) forEach(n int, call func(i int) error) {
	var group errgroup.Group
	group.SetLimit(clients)
	for i := range n {
		group.Go(func() error { return call(i) })
	}
	must(b, group.Wait())
}

// createCopies names them for the object, with a number.
func (b *bench) createCopies(n int, object client.Object) {
	b.forEach(n, func(i int) error {
		numbered := object.DeepCopyObject().(client.Object)
		numbered.SetName(fmt.Sprint(object.GetName(), i))
		return b.Create(b.Context(), numbered)
	})
}
