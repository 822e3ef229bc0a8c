// Package pytorch wires a job for torch.distributed.
//
// [Wire] does the whole wiring of a plain pod spec, for plain python and for torchrun.
// [Env] and [ElasticEnv] make its variables. [Spec] is the spec of a kubeflow.org/v1
// PyTorchJob, and [Spec.Job] describes one to package jobs, with a plugin that calls Wire.
package pytorch

import (
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/jobkit/jobkit/jobs"
)

// The roles of a PyTorch job.
const (
	Master = "Master"
	Worker = "Worker"
)

// Spec is the spec of a PyTorch job.
// +kubebuilder:object:generate=true
type Spec struct {
	// ReplicaSpecs has at most one Master, and any number of Workers.
	ReplicaSpecs map[string]jobs.ReplicaSpec `json:"pytorchReplicaSpecs"`
	// RunPolicy is how the job runs.
	// +kubebuilder:default={}
	RunPolicy jobs.RunPolicy `json:"runPolicy,omitempty"`
	// NprocPerNode is how many processes torchrun starts in each pod: a number in quotes,
	// "auto" (the default), "cpu" or "gpu".
	NprocPerNode *intstr.IntOrString `json:"nprocPerNode,omitempty"`
	// ElasticPolicy lets the number of workers change while the job runs.
	ElasticPolicy *ElasticPolicy `json:"elasticPolicy,omitempty"`
}

// ElasticPolicy configures torchrun's rendezvous.
// +kubebuilder:object:generate=true
type ElasticPolicy struct {
	// MinReplicas is the fewest nodes. If unset it is MaxReplicas, or else the number of replicas.
	MinReplicas *int32 `json:"minReplicas,omitempty"`
	// MaxReplicas is the most nodes. If unset it is MinReplicas, or else the number of replicas.
	// As in Kubeflow, a job may have this many workers even if it has a master too.
	MaxReplicas *int32 `json:"maxReplicas,omitempty"`
	// MaxRestarts is how often torchrun restarts its processes. Losing a pod uses one.
	MaxRestarts *int32 `json:"maxRestarts,omitempty"`
	// NProcPerNode is the older form of the spec's NprocPerNode.
	NProcPerNode *int32 `json:"nProcPerNode,omitempty"`

	// RDZVBackend is "c10d" (the default), "etcd" or "etcd-v2".
	RDZVBackend string `json:"rdzvBackend,omitempty"`
	// RDZVHost is worker 0 if unset.
	RDZVHost string `json:"rdzvHost,omitempty"`
	// RDZVPort is the workers' port if unset.
	RDZVPort *int32 `json:"rdzvPort,omitempty"`
	// RDZVID is the job's name if unset, and with etcd is new at each whole start.
	RDZVID string `json:"rdzvId,omitempty"`
	// RDZVConf are further settings of the backend.
	// +listType=atomic
	RDZVConf []RDZVConf `json:"rdzvConf,omitempty"`
	// Standalone gives each pod a rendezvous of its own.
	Standalone bool `json:"standalone,omitempty"`

	// Metrics, if set, have a HorizontalPodAutoscaler scale the workers.
	// +listType=atomic
	Metrics []autoscalingv2.MetricSpec `json:"metrics,omitempty"`
}

// RDZVConf is one setting of a rendezvous backend.
type RDZVConf struct {
	// Key names the setting, such as "join_timeout".
	Key string `json:"key,omitempty"`
	// Value is its value, with no comma.
	Value string `json:"value,omitempty"`
}

// Options are an operator's settings for its PyTorch jobs.
type Options struct {
	// WaitImage, if set, gives workers an init container that waits for the master's
	// name to resolve. Current PyTorch does not need it. The image needs sh, and
	// getent or nslookup.
	WaitImage string
	// WaitTimeout is when that container gives up and fails. The default is 5 minutes.
	WaitTimeout time.Duration
}
