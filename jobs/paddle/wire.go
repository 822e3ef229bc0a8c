// Package paddle wires a job for PaddlePaddle's launcher.
//
// [Wire] does the whole wiring of a plain pod spec, and [Env] makes its variables. [Spec] is the
// spec of a PaddleJob, and [Spec.Job] describes one to package jobs, with a plugin that calls Wire.
package paddle

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/framework"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/pods"
)

const (
	portName    = "master"
	defaultPort = 36543

	masterVariable = "PADDLE_MASTER"
	// ownIPVariable has Kubeflow's name.
	ownIPVariable = "POD_IP_DUMMY"
)

// World is the pods of a job.
type World struct {
	// ID names the job.
	ID string
	// Host and Port are where rank 0 listens. Port is 36543 if unset.
	Host string
	Port int32
	// Size is the number of pods.
	Size int32
	// Servers is how many of the first ranks are parameter servers. With none, the job is collective.
	Servers int32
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

// Env is the variables of python -m paddle.distributed.launch. Rank 0 gets its own IP address
// as the master's, since the launcher serves only an address that it knows for its own.
func Env(w World, rank int32) []corev1.EnvVar {
	env := []corev1.EnvVar{framework.Unbuffered(), pods.Env("PADDLE_JOB_ID", w.ID), framework.Number("PADDLE_NNODES", w.Size)}
	port := strconv.Itoa(int(cmp.Or(w.Port, defaultPort)))
	if rank == 0 {
		ownIP := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}}
		env = append(env, corev1.EnvVar{Name: ownIPVariable, ValueFrom: ownIP}, corev1.EnvVar{Name: masterVariable, Value: "$(" + ownIPVariable + "):" + port})
	} else {
		env = append(env, pods.Env(masterVariable, net.JoinHostPort(w.Host, port)))
	}
	switch {
	case rank < w.Servers:
		env = append(env, framework.Number("PADDLE_SERVER_NUM", 1))
	case w.Servers > 0:
		env = append(env, framework.Number("PADDLE_TRAINER_NUM", 1))
	}
	return env
}

// Wire gives every container of a pod's spec the variables of [Env], and its main container the
// port. It keeps whatever the spec has already.
func Wire(spec *corev1.PodSpec, r Replica) error {
	switch {
	case r.World.ID == "":
		return errors.New("wiring a pod for Paddle: the World needs an ID")
	case r.World.Servers < 0 || r.World.Servers > r.World.Size:
		return fmt.Errorf("wiring a pod for Paddle: the World's Servers must be between 0 and its Size, not %d", r.World.Servers)
	}
	if r.Peer != nil {
		host, port, _ := net.SplitHostPort(podspec.EnvValue(r.Peer, masterVariable))
		if number, err := strconv.ParseUint(port, 10, 16); err == nil {
			r.World.Port = int32(number)
		}
		// Rank 0 has a reference to its own IP address there.
		if host != "" && !strings.HasPrefix(host, "$") {
			r.World.Host = host
		}
	}
	return framework.Pod{
		Framework: "Paddle", MainContainer: r.MainContainer, Env: Env(r.World, r.Rank),
		Host: r.World.Host, Port: cmp.Or(r.World.Port, defaultPort), PortName: portName, Size: r.World.Size, Rank: r.Rank,
		Peer: r.Peer, Shared: []string{"PADDLE_JOB_ID"}, Sized: []string{"PADDLE_NNODES"},
	}.Wire(spec)
}
