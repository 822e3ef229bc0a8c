package tensorflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"sort"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

var configMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")

var roleNames = []string{Chief, Master, PS, Worker, Evaluator}

// Plugin wires the roles of any job that have TensorFlow's names, and leaves its other roles
// alone. Of the spec it reads only EnableDynamicWorker. For roles with other names, see [jobs.ForRoles].
func (s *Spec) Plugin() jobs.Plugin {
	own := plugin{sparse: s.EnableDynamicWorker}
	return jobs.PluginFunc(func(t jobs.Topology) (jobs.Wiring, error) {
		roles := map[string]string{}
		for _, name := range roleNames {
			if t.Job.Role(name).Name != "" {
				roles[name] = name
			}
		}
		switch len(roles) {
		case 0:
			return jobs.Wiring{}, errors.New("TensorFlow needs a role named Chief, Master, PS, Worker or Evaluator: name yours so with jobs.ForRoles")
		case len(t.Job.Roles):
			return own.Wire(t)
		}
		return jobs.ForRoles(own, roles).Wire(t)
	})
}

type plugin struct{ sparse bool }

func (p plugin) Wire(t jobs.Topology) (jobs.Wiring, error) {
	job := t.Job
	if job.NoDNS {
		// A lone replica has no cluster.
		return jobs.Wiring{Edit: func(d jobs.Draft) { pods.AddPort(d.Main(), portName, defaultPort) }}, nil
	}
	configMap := job.Owner.Name + "-tf-config"
	setup := Setup{Cluster: clusterOf(job, listed), Sparse: p.sparse, ConfigMap: configMap}
	_, setup.Peer = t.Peer()
	if stored, ok := t.Object(configMapKind, configMap).(*corev1.ConfigMap); ok {
		setup.Stored = stored.Data
	}
	wirer, err := NewWirer(setup)
	if workers := job.Role(Worker); err != nil || workers.Span() > listed(workers) {
		err = cmp.Or(p.checkSize(job), err)
	}
	if err != nil {
		return jobs.Wiring{}, err
	}

	wiring := jobs.Wiring{Edit: func(d jobs.Draft) {
		_ = wirer.Wire(&d.Pod.Spec, d.Main().Name, Task{Type: d.Role, Index: d.Index}) // the cluster lists every replica
	}}
	if data := wirer.Data(); len(data) > 0 {
		wiring.Resources = []jobs.Resource{jobs.NewResource(configMapKind, configMap, func(cm *corev1.ConfigMap) {
			cm.Data = labels.Merge(cm.Data, data)
		})}
	}
	return wiring, nil
}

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
		port := ":" + strconv.Itoa(int(podspec.Port(role.Main(), portName, defaultPort)))
		addresses := make([]string, count(role))
		for index := range addresses {
			addresses[index] = job.Address(role.Name, int32(index)) + port
		}
		cluster[strings.ToLower(role.Name)] = addresses
	}
	return cluster
}

// checkSize refuses a job whose containers could not start, at the most workers it may reach.
func (p plugin) checkSize(job jobs.Job) error {
	encoder := NewEncoder(clusterOf(job, jobs.Role.Span))
	size, room := longestConfig(encoder, p.sparse), limits.EnvValue(configVariable)
	if size <= room {
		return nil
	}
	all := encoder.cluster[workerTask]
	fit := sort.Search(min(len(all), room/len(`"a:1",`)), func(n int) bool {
		fewer := maps.Clone(encoder.cluster)
		fewer[workerTask] = all[:n+1]
		return longestConfig(NewEncoder(fewer), p.sparse) > room
	})
	return field.Forbidden(specsPath, fmt.Sprintf(
		"TF_CONFIG would take %d bytes and Linux allows %d, so at most %d workers fit: use fewer replicas, or a shorter job name or subdomain", size, room, fit))
}
