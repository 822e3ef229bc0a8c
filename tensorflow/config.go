package tensorflow

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Cluster maps each task type, such as "worker", to its tasks' host:port addresses
// in index order.
type Cluster map[string][]string

// Task is one replica. Its type is its role, which an [Encoder] puts in lower case.
type Task struct {
	Type  string
	Index int32
}

const (
	evaluatorTask = "evaluator"
	workerTask    = "worker"
	serverTask    = "ps"
)

// An Encoder makes TF_CONFIG for the tasks of one cluster, which it encodes once.
type Encoder struct {
	cluster Cluster
	// fixed has the JSON members of the types that every task lists in full.
	fixed      string
	workers    string
	evaluators string
}

// NewEncoder returns an Encoder for a cluster, which must not change afterwards.
func NewEncoder(cluster Cluster) *Encoder {
	e := &Encoder{cluster: byLowerCase(cluster)}
	for _, kind := range slices.Sorted(maps.Keys(e.cluster)) {
		switch member := encode(kind) + ":" + encode(e.cluster[kind]); kind {
		case evaluatorTask:
			e.evaluators = member
		case workerTask:
			e.workers = member
		default:
			e.fixed = join(e.fixed, member)
		}
	}
	return e
}

// byLowerCase is the cluster with its types in lower case, less those that have no task.
func byLowerCase(cluster Cluster) Cluster {
	lower := make(Cluster, len(cluster))
	for _, kind := range slices.Sorted(maps.Keys(cluster)) {
		if len(cluster[kind]) > 0 {
			lower[strings.ToLower(kind)] = cluster[kind]
		}
	}
	return lower
}

// Config is a task's TF_CONFIG. Evaluators are listed only in their own, because a
// parameter-server chief blocks on a listed task that runs no server.
func (e *Encoder) Config(task Task) string { return e.config(e.shared(), task) }

// SparseConfig is a task's TF_CONFIG for a job whose workers come and go: a worker
// lists only itself among the workers, and a parameter server lists none. The other
// tasks, which coordinate, get the full Config. It suits parameter servers only.
func (e *Encoder) SparseConfig(task Task) string { return e.sparse(e.fixed, e.shared(), task) }

// shared is the members of the cluster that all tasks have in common.
func (e *Encoder) shared() string { return join(e.fixed, e.workers) }

// config and sparse take the long members as arguments, so that a reference can stand in.
func (e *Encoder) config(members string, task Task) string {
	if task.Type = strings.ToLower(task.Type); task.Type == evaluatorTask {
		members = join(members, e.evaluators)
	}
	return `{"cluster":{` + members + `},"task":{"type":` + encode(task.Type) + `,"index":` + strconv.Itoa(int(task.Index)) + `},"environment":"cloud"}`
}

func (e *Encoder) sparse(fixed, shared string, task Task) string {
	task.Type = strings.ToLower(task.Type)
	switch workers := e.cluster[workerTask]; {
	case task.Type == workerTask && task.Index >= 0 && int(task.Index) < len(workers):
		return e.config(join(fixed, `"worker":{"`+strconv.Itoa(int(task.Index))+`":`+encode(workers[task.Index])+`}`), task)
	case task.Type == workerTask || task.Type == serverTask:
		return e.config(fixed, task)
	}
	return e.config(shared, task)
}

func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "," + b
}

func encode[T string | []string](value T) string {
	data, _ := json.Marshal(value) // strings always encode
	return string(data)
}
