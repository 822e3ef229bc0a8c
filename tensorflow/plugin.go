package tensorflow

import (
	"fmt"
	"maps"
	"sort"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podedit"
	"github.com/jobkit/jobkit/jobs"
)

const (
	portName    = "tfjob-port"
	defaultPort = 2222

	configVariable = "TF_CONFIG"
	// clusterVariable brings a large cluster in from the ConfigMap, for TF_CONFIG to refer to.
	clusterVariable = "TF_CONFIG_CLUSTER"
	// maxInline is the largest cluster that each pod holds a copy of.
	maxInline = 4 << 10
)

type plugin struct{ sparse bool }

func (p plugin) Wire(t jobs.Topology) (jobs.Wiring, error) {
	job := t.Job
	if job.NoDNS { // a lone replica has no cluster
		return jobs.Wiring{Edit: addPort}, nil
	}
	encoder := NewEncoder(clusterOf(job, listed))
	if err := p.checkSize(job, encoder); err != nil {
		return jobs.Wiring{}, err
	}

	// The long parts of the cluster, by ConfigMap key.
	data := map[string]string{}
	configMap := job.Owner.Name + "-tf-config"
	refer := func(key, members string) string {
		if len(members) <= maxInline {
			return members
		}
		data[key] = members
		return "$(" + clusterVariable + ")"
	}
	var fixed, shared string
	if p.sparse {
		fixed = refer("servers", encoder.fixed)
	}
	if !p.sparse || hasCoordinator(job) {
		shared = refer("cluster", encoder.shared())
	}

	wiring := jobs.Wiring{Edit: func(d jobs.Draft) {
		task, key := Task{Type: d.Role, Index: d.Index}, "cluster"
		value := encoder.config(shared, task)
		if p.sparse {
			value = encoder.sparse(fixed, shared, task)
			if d.Role == Worker || d.Role == PS {
				key = "servers"
			}
		}
		env := []corev1.EnvVar{{Name: configVariable, Value: value}}
		if data[key] != "" {
			source := &corev1.ConfigMapKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}, Key: key}
			env = []corev1.EnvVar{{Name: clusterVariable, ValueFrom: &corev1.EnvVarSource{ConfigMapKeyRef: source}}, env[0]}
		}
		jobs.AddEnv(d.Main(), env...)
		addPort(d)
	}}
	if len(data) > 0 {
		wiring.Resources = []jobs.Resource{jobs.NewResource(corev1.SchemeGroupVersion.WithKind("ConfigMap"), configMap, func(cm *corev1.ConfigMap) {
			// A key that is no longer needed stays, for the pods that refer to it.
			cm.Data = labels.Merge(cm.Data, data)
		})}
	}
	return wiring, nil
}

func addPort(d jobs.Draft) { podedit.AddPort(d.Main(), portName, defaultPort) }

// listed is how many of a role's tasks the cluster has. A running pod's variable
// cannot change, so where a queue or a caller picks the indexes, it is all they can pick.
func listed(role jobs.Role) int32 {
	if role.Indexes != nil {
		return role.Span()
	}
	return role.Replicas
}

func clusterOf(job jobs.Job, count func(jobs.Role) int32) Cluster {
	cluster := Cluster{}
	for _, role := range job.Roles {
		port := ":" + strconv.Itoa(int(podedit.Port(role.Main(), portName, defaultPort)))
		addresses := make([]string, count(role))
		for index := range addresses {
			addresses[index] = job.Address(role.Name, int32(index)) + port
		}
		cluster[strings.ToLower(role.Name)] = addresses
	}
	return cluster
}

// hasCoordinator reports whether some task needs the whole cluster even in the sparse form.
func hasCoordinator(job jobs.Job) bool {
	return job.Role(Chief).Replicas+job.Role(Master).Replicas+job.Role(Evaluator).Replicas > 0
}

// longest is the size of the longest TF_CONFIG that any task gets.
func (p plugin) longest(e *Encoder) int {
	size := 0
	for kind, addresses := range e.cluster {
		if task := (Task{Type: kind, Index: int32(len(addresses) - 1)}); task.Index >= 0 && p.sparse {
			size = max(size, len(e.SparseConfig(task)))
		} else if task.Index >= 0 {
			size = max(size, len(e.Config(task)))
		}
	}
	return size
}

// checkSize refuses a job whose containers could not start, at the most workers it may reach.
func (p plugin) checkSize(job jobs.Job, encoder *Encoder) error {
	workers := job.Role(Worker)
	if workers.Span() > listed(workers) {
		encoder = NewEncoder(clusterOf(job, jobs.Role.Span))
	}
	// The variable that TF_CONFIG refers to has the longer name, but leaves out more than that.
	size, room := p.longest(encoder), limits.EnvValue(configVariable)
	if size <= room {
		return nil
	}
	all := encoder.cluster[workerTask]
	fit := sort.Search(min(len(all), room/len(`"a:1",`)), func(n int) bool {
		fewer := maps.Clone(encoder.cluster)
		fewer[workerTask] = all[:n+1]
		return p.longest(NewEncoder(fewer)) > room
	})
	return field.Forbidden(specsPath, fmt.Sprintf(
		"TF_CONFIG would take %d bytes and Linux allows %d, so at most %d workers fit: use fewer replicas, or a shorter job name or subdomain", size, room, fit))
}
