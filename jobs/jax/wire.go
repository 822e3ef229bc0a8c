// Package jax wires a job for JAX's distributed runtime.
//
// [Wire] does the whole wiring of a plain pod spec, and [Env] makes its variables. [Spec] is the
// spec of a JAXJob, and [Spec.Job] describes one to package jobs, with a plugin that calls Wire.
package jax

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/framework"
	"github.com/jobkit/jobkit/jobs/pods"
)

const (
	portName    = "jaxjob-port"
	defaultPort = 6666
)

// World is the pods of a job, with one process in each.
type World struct {
	// Host and Port are where process 0 listens. Port is 6666 if unset.
	Host string
	Port int32
	// Size is the number of pods.
	Size int32
}

// Replica is one pod's place in a job.
type Replica struct {
	// World is the job's pods.
	World World
	// Rank is the pod's, from 0.
	Rank int32
	// MainContainer names the container that gets the port. It is the first if unset.
	MainContainer string
	// Peer is the main container of a pod of the job that still runs, or nil at a whole start.
	// The pod gets that one's address and port, and its size if Rank is below that. World must be valid all the same.
	Peer *corev1.Container
}

// Env is the variables that a program passes to jax.distributed.initialize.
func Env(w World, rank int32) []corev1.EnvVar {
	return []corev1.EnvVar{
		framework.Unbuffered(),
		pods.Env("COORDINATOR_ADDRESS", w.Host),
		framework.Number("COORDINATOR_PORT", cmp.Or(w.Port, defaultPort)),
		framework.Number("NUM_PROCESSES", w.Size),
		framework.Number("PROCESS_ID", rank),
	}
}

// Wire gives every container of a pod's spec the variables of [Env], and its main container the
// port. It keeps whatever the spec has already.
func Wire(spec *corev1.PodSpec, r Replica) error {
	return framework.Pod{
		Framework: "JAX", MainContainer: r.MainContainer, Env: Env(r.World, r.Rank),
		Host: r.World.Host, Port: cmp.Or(r.World.Port, defaultPort), PortName: portName, PortVariable: "COORDINATOR_PORT",
		Size: r.World.Size, Rank: r.Rank,
		Peer: r.Peer, Shared: []string{"COORDINATOR_ADDRESS", "COORDINATOR_PORT"}, Sized: []string{"NUM_PROCESSES"},
	}.Wire(spec)
}
