package tensorflow

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/pods"
)

const (
	portName    = "tfjob-port"
	defaultPort = 2222

	configVariable = "TF_CONFIG"
	// clusterVariable brings a large cluster in from the ConfigMap, for TF_CONFIG to refer to.
	clusterVariable = "TF_CONFIG_CLUSTER"
	// maxInline is the largest cluster that each pod holds a copy of.
	maxInline = 4 << 10

	// The ConfigMap's keys: the whole cluster, and the part that every sparse task lists.
	clusterKey = "cluster"
	serversKey = "servers"
)

// Setup is one TensorFlow job, under the names that you give.
type Setup struct {
	// Cluster has every task's address, which must resolve before its pod is ready.
	Cluster Cluster
	// Sparse gives workers and parameter servers the form of [Encoder.SparseConfig].
	Sparse bool
	// ConfigMap, if set, names a ConfigMap of [Wirer.Data]. A cluster of more than 4 KiB
	// is then stored once there, and not in every pod.
	ConfigMap string

	// Peer is the main container of a task that still runs, or nil at a whole start. New pods
	// then get that task's cluster in place of Cluster, except those that it does not list.
	Peer *corev1.Container
	// Stored is the data that the ConfigMap has now, to which Peer may refer.
	Stored map[string]string
}

// A Wirer wires the pod specs of one job. Make one with [NewWirer].
type Wirer struct {
	setup   Setup
	encoder *Encoder
	// fixed and shared are the encoder's, or references to them in the ConfigMap.
	fixed, shared string
	data          map[string]string
	// added wires the tasks that the running ones do not list. It is nil if they list all.
	added *Wirer
}

// NewWirer encodes a job's cluster once, for all of its pods. It refuses an address that is
// not host:port, and a cluster too large for a variable.
func NewWirer(setup Setup) (*Wirer, error) {
	if err := checkCluster(setup.Cluster); err != nil {
		return nil, err
	}
	var running Cluster
	if setup.Peer != nil {
		running = clusterIn(setup.Peer, setup.Stored)
	}
	if running == nil {
		return newWirer(setup)
	}

	spec := byLowerCase(setup.Cluster)
	setup.Cluster = agreedCluster(running, spec, setup.Sparse)
	w, err := newWirer(setup)
	if err != nil || maps.EqualFunc(w.encoder.cluster, spec, slices.Equal) {
		return w, err
	}
	w.added, err = newWirer(Setup{Cluster: widened(running, spec), Sparse: setup.Sparse})
	return w, err
}

func newWirer(setup Setup) (*Wirer, error) {
	w := &Wirer{setup: setup, encoder: NewEncoder(setup.Cluster)}
	// The variable that TF_CONFIG refers to has the longer name, but leaves out more than that.
	if size, room := longestConfig(w.encoder, setup.Sparse), limits.EnvValue(configVariable); size > room {
		return nil, fmt.Errorf("TF_CONFIG would take %d bytes and Linux allows %d: use fewer tasks, or shorter addresses", size, room)
	}
	if setup.Sparse {
		w.fixed = w.refer(serversKey, w.encoder.fixed)
	}
	if !setup.Sparse || w.hasCoordinator() {
		w.shared = w.refer(clusterKey, w.encoder.shared())
	}
	return w, nil
}

func checkCluster(cluster Cluster) error {
	seen := sets.New[string]()
	for _, kind := range slices.Sorted(maps.Keys(cluster)) {
		if kind == "" || strings.Contains(kind, "$") || seen.Has(strings.ToLower(kind)) {
			return fmt.Errorf(`the task type %q must be a name such as "worker", given once`, kind)
		}
		seen.Insert(strings.ToLower(kind))
		for index, address := range cluster[kind] {
			// The kubelet would expand $(NAME) in an address.
			if _, ok := portOf(address); !ok || strings.Contains(address, "$") {
				return fmt.Errorf("the address of %s %d must be host:port, not %q", kind, index, address)
			}
		}
	}
	return nil
}

func portOf(address string) (int32, bool) {
	host, port, splitErr := net.SplitHostPort(address)
	number, parseErr := strconv.ParseUint(port, 10, 16)
	return int32(number), splitErr == nil && parseErr == nil && host != "" && number > 0
}

// refer moves a long part of the cluster to the ConfigMap, and returns what stands for it.
func (w *Wirer) refer(key, members string) string {
	if len(members) <= maxInline || w.setup.ConfigMap == "" {
		return members
	}
	w.data = labels.Merge(w.data, labels.Set{key: members})
	return "$(" + clusterVariable + ")"
}

// hasCoordinator reports whether some task needs the whole cluster even in the sparse form.
func (w *Wirer) hasCoordinator() bool {
	for kind := range w.encoder.cluster {
		if !getsSparseConfig(kind) {
			return true
		}
	}
	return false
}

func getsSparseConfig(kind string) bool { return kind == workerTask || kind == serverTask }

// Data is the data of the ConfigMap, which must exist before the pods. It is empty if the job
// needs none. When you update the ConfigMap keep its other keys, to which pods may refer.
func (w *Wirer) Data() map[string]string {
	if w == nil {
		return nil
	}
	return maps.Clone(w.data)
}

// Wire gives the named container of a task's spec TF_CONFIG and its port. An empty name is
// the first container's. It keeps whatever the spec has already, so give it a new copy of
// your template for each pod.
func (w *Wirer) Wire(spec *corev1.PodSpec, container string, task Task) error {
	if w == nil || w.encoder == nil {
		return errors.New("wiring a TensorFlow pod: make the Wirer with NewWirer")
	}
	main, err := podspec.Container(spec, container)
	if err != nil {
		return fmt.Errorf("wiring a TensorFlow pod: %w", err)
	}
	kind := strings.ToLower(task.Type)
	addresses := w.encoder.cluster[kind]
	if int(task.Index) >= len(addresses) && w.added != nil {
		return w.added.Wire(spec, container, task)
	}
	if task.Index < 0 || int(task.Index) >= len(addresses) {
		return fmt.Errorf("wiring a TensorFlow pod: the cluster has %d tasks of type %q, so none has the index %d", len(addresses), kind, task.Index)
	}

	key, config := clusterKey, w.encoder.config(w.shared, task)
	if w.setup.Sparse && getsSparseConfig(kind) {
		key, config = serversKey, w.encoder.sparse(w.fixed, w.shared, task)
	}
	var env []corev1.EnvVar
	if w.data[key] != "" {
		source := &corev1.ConfigMapKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: w.setup.ConfigMap}, Key: key}
		env = append(env, corev1.EnvVar{Name: clusterVariable, ValueFrom: &corev1.EnvVarSource{ConfigMapKeyRef: source}})
	}
	pods.AddEnv(main, append(env, corev1.EnvVar{Name: configVariable, Value: config})...)
	port, _ := portOf(addresses[task.Index])
	pods.AddPort(main, portName, port)
	return nil
}

// longestConfig is the size of the longest TF_CONFIG that any task gets.
func longestConfig(e *Encoder, sparse bool) int {
	config := e.Config
	if sparse {
		config = e.SparseConfig
	}
	size := 0
	for kind, addresses := range e.cluster {
		size = max(size, len(config(Task{Type: kind, Index: int32(len(addresses) - 1)})))
	}
	return size
}
