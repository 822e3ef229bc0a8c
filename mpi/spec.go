// Package mpi wires a job for Open MPI 4 and 5, MPICH, Intel MPI and Horovod.
//
// A [Setup] does the whole wiring of a launcher's and the workers' pod specs, under names
// that you give. [Hostfile], [DiscoverHosts], [ExecAgent], [LauncherEnv] and [SSHKeys] make
// its parts. [Spec] is the spec of a Kubeflow MPIJob, and [Spec.Job] describes one to package
// jobs, with a plugin that uses a Setup.
package mpi

import "github.com/jobkit/jobkit/jobs"

// The roles of an MPI job.
const (
	Launcher = "Launcher"
	Worker   = "Worker"
)

// Implementation is a make of MPI. It chooses the hostfile's dialect.
type Implementation string

const (
	// OpenMPI is Open MPI 4 or 5, and the default. Horovod reads its dialect too.
	OpenMPI Implementation = "OpenMPI"
	// MPICH launches through Hydra.
	MPICH Implementation = "MPICH"
	// Intel is Intel MPI, which launches through Hydra.
	Intel Implementation = "Intel"
)

// Transport is how a launcher starts processes on its workers.
type Transport string

const (
	// Exec uses kubectl exec, under a Role that names only the job's pods.
	Exec Transport = "Exec"
	// SSH uses an ssh server on each worker, with a key made for the job.
	SSH Transport = "SSH"
)

// LauncherCreationPolicy says when the launcher is made.
type LauncherCreationPolicy string

const (
	// WaitForWorkersReady makes it once every worker is ready.
	WaitForWorkersReady LauncherCreationPolicy = "WaitForWorkersReady"
	// AtStartup makes it together with the workers.
	AtStartup LauncherCreationPolicy = "AtStartup"
)

// Spec is the spec of an MPI job.
// +kubebuilder:object:generate=true
type Spec struct {
	// ReplicaSpecs has one Launcher, and any number of Workers.
	ReplicaSpecs map[string]jobs.ReplicaSpec `json:"mpiReplicaSpecs"`
	// RunPolicy is how the job runs.
	// +kubebuilder:default={}
	RunPolicy jobs.RunPolicy `json:"runPolicy,omitempty"`
	// SlotsPerWorker is how many ranks a host takes. It is 1 if unset.
	SlotsPerWorker *int32 `json:"slotsPerWorker,omitempty"`
	// MainContainer names the container that runs the ranks. It is "mpi" if unset,
	// or else the first.
	MainContainer string `json:"mainContainer,omitempty"`
	// Implementation is OpenMPI if unset.
	Implementation Implementation `json:"mpiImplementation,omitempty"`
	// Transport is Exec if unset, and in v2beta1 SSH.
	Transport Transport `json:"transport,omitempty"`
	// SSHAuthMountPath is the folder that gets the ssh keys. It is /root/.ssh if unset.
	SSHAuthMountPath string `json:"sshAuthMountPath,omitempty"`
	// RunLauncherAsWorker makes the launcher a host too, as asking for a GPU does in v1.
	RunLauncherAsWorker bool `json:"runLauncherAsWorker,omitempty"`
	// LauncherCreationPolicy is WaitForWorkersReady if unset, and in v2beta1 AtStartup.
	LauncherCreationPolicy LauncherCreationPolicy `json:"launcherCreationPolicy,omitempty"`
	// CleanPodPolicy is the older place of the run policy's field, which it must not contradict.
	CleanPodPolicy jobs.CleanPodPolicy `json:"cleanPodPolicy,omitempty"`
}

// Options are an operator's settings for its MPI jobs.
type Options struct {
	// KubectlDeliveryImage copies kubectl to an Exec launcher. The default is
	// Kubeflow 1.9's, "ghcr.io/kubeflow/training-v1/kubectl-delivery:latest".
	KubectlDeliveryImage string
	// V2beta1 takes the defaults of kubeflow.org/v2beta1 in place of v1's: SSH,
	// AtStartup, a launcher that is retried six times and is a host only if told, and no workers.
	V2beta1 bool
	// MPIOperatorLabels gives pods the labels that mpi-operator does. It must not change while a job has pods.
	MPIOperatorLabels bool
	// LikeMPIOperator gives them those labels too, and runs the launcher in a batch Job. Status, events and PodGroups
	// are as mpi-operator's, and a job of that operator's can be taken over. It takes permission for Jobs and for core events.
	// It may be turned on while a job has pods with those labels, and not off.
	LikeMPIOperator bool
}
