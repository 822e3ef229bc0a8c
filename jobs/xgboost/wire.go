// Package xgboost wires a job for distributed XGBoost and LightGBM.
//
// [Wire] does the whole wiring of a plain pod spec, and [Env] makes its variables. [Spec] is the
// spec of an XGBoostJob, and [Spec.Job] describes one to package jobs, with a plugin that calls Wire.
package xgboost

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/framework"
	"github.com/jobkit/jobkit/jobs/pods"
)

const (
	portName    = "xgboostjob-port"
	defaultPort = 9999
)

// World is the pods of a job.
type World struct {
	// Master is the address of rank 0, whose program starts the tracker. Workers are the others', by rank.
	Master  string
	Workers []string
	// MasterPort and WorkerPort are 9999 if unset.
	MasterPort, WorkerPort int32
}

func (w World) size() int32 { return int32(len(w.Workers)) + 1 }

// Replica is one pod's place in a job.
type Replica struct {
	// World is the job's pods.
	World World
	// Rank is the pod's, from 0. The master's is 0.
	Rank int32
	// MainContainer names the container that gets the port. It is the first if unset.
	MainContainer string
	// Peer is the main container of a pod of the job that still runs, or nil at a whole start.
	// The pod gets that one's address and port, and its size if Rank is below that. World must be valid all the same.
	Peer *corev1.Container
}

// Env is the variables from which a program starts the tracker, or finds it.
func Env(w World, rank int32) []corev1.EnvVar {
	env := []corev1.EnvVar{
		framework.Unbuffered(),
		pods.Env("MASTER_ADDR", w.Master),
		framework.Number("MASTER_PORT", cmp.Or(w.MasterPort, defaultPort)),
		framework.Number("WORLD_SIZE", w.size()),
		framework.Number("RANK", rank),
	}
	if len(w.Workers) == 0 {
		return env
	}
	return append(env, framework.Number("WORKER_PORT", cmp.Or(w.WorkerPort, defaultPort)), pods.Env("WORKER_ADDRS", strings.Join(w.Workers, ",")))
}

// Wire gives every container of a pod's spec the variables of [Env], and its main container the
// port. It keeps whatever the spec has already.
func Wire(spec *corev1.PodSpec, r Replica) error {
	for _, address := range r.World.Workers {
		if address == "" || strings.Contains(address, ",") {
			return fmt.Errorf("wiring a pod for XGBoost: each of the World's Workers must be one address, not %q", address)
		}
	}
	port, portVariable := r.World.WorkerPort, "WORKER_PORT"
	if r.Rank == 0 {
		port, portVariable = r.World.MasterPort, "MASTER_PORT"
	}
	return framework.Pod{
		Framework: "XGBoost", MainContainer: r.MainContainer, Env: Env(r.World, r.Rank),
		Host: r.World.Master, Port: cmp.Or(port, defaultPort), PortName: portName, PortVariable: portVariable,
		Size: r.World.size(), Rank: r.Rank,
		Peer: r.Peer, Shared: []string{"MASTER_ADDR", "MASTER_PORT"}, Sized: []string{"WORLD_SIZE", "WORKER_ADDRS", "WORKER_PORT"},
	}.Wire(spec)
}
