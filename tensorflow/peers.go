package tensorflow

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/podspec"
)

// clusterIn reads the cluster from a running task's container. Data is that of the ConfigMap
// to which the container may refer. It returns nil if it finds no cluster.
func clusterIn(peer *corev1.Container, data map[string]string) Cluster {
	config := podspec.EnvValue(peer, configVariable)
	if key := referredKey(peer); key != "" {
		config = strings.Replace(config, "$("+clusterVariable+")", data[key], 1)
	}
	var parsed struct {
		Cluster map[string]json.RawMessage `json:"cluster"`
	}
	if json.Unmarshal([]byte(config), &parsed) != nil {
		return nil
	}
	cluster := Cluster{}
	for kind, tasks := range parsed.Cluster {
		// A sparse worker lists itself in a map, which says nothing of the others.
		var addresses []string
		if json.Unmarshal(tasks, &addresses) == nil {
			cluster[strings.ToLower(kind)] = addresses
		}
	}
	if len(cluster) == 0 || checkCluster(cluster) != nil {
		return nil
	}
	return cluster
}

// referredKey is the key of the ConfigMap from which a container takes its cluster, or empty.
func referredKey(container *corev1.Container) string {
	if v := podspec.FindEnv(container, clusterVariable); v != nil && v.ValueFrom != nil && v.ValueFrom.ConfigMapKeyRef != nil {
		return v.ValueFrom.ConfigMapKeyRef.Key
	}
	return ""
}

// agreedCluster is the cluster of the running tasks, with what they need not know of from the
// spec's: evaluators, and in the sparse form how many workers there are.
func agreedCluster(running, spec Cluster, sparse bool) Cluster {
	agreed := maps.Clone(running)
	agreed[evaluatorTask] = overlay(spec[evaluatorTask], running[evaluatorTask])
	if sparse {
		agreed[workerTask] = overlay(spec[workerTask], running[workerTask])
	}
	return agreed
}

// overlay is the spec's addresses, each replaced by the running tasks' where they have that index.
func overlay(spec, running []string) []string {
	addresses := slices.Clone(spec)
	copy(addresses, running)
	return addresses
}

// widened is the spec's cluster with the addresses of the running tasks, for a task that an edit has added.
func widened(running, spec Cluster) Cluster {
	cluster := Cluster{}
	for kind, addresses := range spec {
		cluster[kind] = overlay(addresses, running[kind])
	}
	return cluster
}
