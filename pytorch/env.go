package pytorch

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/pods"
)

// World is the pods of a job.
type World struct {
	// Host and Port are where rank 0 listens. Give that pod's bare host name if every pod can resolve it:
	// torchrun, when told to meet at any other name, does not know that for its own until DNS has it.
	Host string
	Port int32
	// Size is the number of pods, not of processes.
	Size int32
}

// Env is the variables of one pod in a job of fixed size. It serves plain python,
// which reads the bare names, and torchrun, which reads those that begin with PET_.
// It leaves out PET_NPROC_PER_NODE, which depends on the container, and without which
// torchrun starts one process. [Wire] adds that too.
func Env(world World, rank int32) []corev1.EnvVar {
	return append(plainEnv(world, rank),
		pods.Env("PET_MASTER_ADDR", world.Host),
		pods.Env("PET_MASTER_PORT", itoa(world.Port)),
		pods.Env("PET_NNODES", itoa(world.Size)),
		pods.Env("PET_NODE_RANK", itoa(rank)),
	)
}

func plainEnv(world World, rank int32) []corev1.EnvVar {
	return []corev1.EnvVar{
		pods.Env("MASTER_ADDR", world.Host),
		pods.Env("MASTER_PORT", itoa(world.Port)),
		pods.Env("WORLD_SIZE", itoa(world.Size)),
		pods.Env("RANK", itoa(rank)),
	}
}

// ElasticEnv is the variables of the pod at an address in an elastic job. The world
// says where the rendezvous is and how many nodes there are, wherever the policy does
// not. The pod whose address is world.Host hosts the rendezvous. Like [Env], it
// leaves out PET_NPROC_PER_NODE.
func ElasticEnv(policy ElasticPolicy, world World, address string) []corev1.EnvVar {
	least, most := policy.bounds(world.Size)
	env := []corev1.EnvVar{
		pods.Env("PET_NNODES", fmt.Sprintf("%d:%d", least, most)),
		// With the shared store, a pod that joins late waits for data that is written
		// only once, and the whole job times out.
		pods.Env("TORCH_DISABLE_SHARE_RDZV_TCP_STORE", "1"),
	}
	if policy.MaxRestarts != nil {
		env = append(env, pods.Env("PET_MAX_RESTARTS", itoa(*policy.MaxRestarts)))
	}
	if policy.Standalone {
		return append(env, pods.Env("PET_STANDALONE", "1"))
	}

	if policy.RDZVPort != nil {
		world.Port = *policy.RDZVPort
	}
	backend := cmp.Or(policy.RDZVBackend, c10d)
	env = append(env,
		pods.Env("PET_RDZV_BACKEND", backend),
		pods.Env("PET_RDZV_ENDPOINT", net.JoinHostPort(cmp.Or(policy.RDZVHost, world.Host), itoa(world.Port))))
	if policy.RDZVID != "" {
		env = append(env, pods.Env("PET_RDZV_ID", policy.RDZVID))
	}

	var conf []string
	for _, setting := range policy.RDZVConf {
		conf = append(conf, setting.Key+"="+setting.Value)
	}
	// Left to itself, an agent that starts before its own DNS record decides that it
	// is not the host, and then nobody is.
	chosen := slices.ContainsFunc(policy.RDZVConf, func(c RDZVConf) bool { return c.Key == "is_host" })
	if backend == c10d && policy.RDZVHost == "" && !chosen {
		conf = append(conf, isHostSetting(isSameHost(address, world.Host)))
	}
	if len(conf) > 0 {
		env = append(env, pods.Env("PET_RDZV_CONF", strings.Join(conf, ",")))
	}
	return env
}

// ProcsPerNode is the value of PET_NPROC_PER_NODE for a container. On one with a CPU limit and no GPU, "auto" and "cpu"
// become that limit, rounded down to at least 1: torchrun would count the machine's cores. On one with other accelerators,
// "auto" becomes their number, or that of Neuron's cores. [Wire] also knows the pod's own CPU limit, and its instance type.
func ProcsPerNode(requested string, container corev1.Container) string {
	return Replica{ProcsPerNode: requested}.procsIn(&corev1.PodSpec{}, container)
}

func (r Replica) procsIn(spec *corev1.PodSpec, container corev1.Container) string {
	requested := cmp.Or(r.ProcsPerNode, "auto")
	if requested != "cpu" && (requested != "auto" || r.SharesGPU || podspec.UsesGPU(container)) {
		return requested
	}
	if chips := podspec.OtherAccelerators(spec, container); requested == "auto" && chips > 0 {
		return strconv.FormatInt(chips, 10)
	}
	limit := container.Resources.Limits.Cpu()
	if limit.IsZero() && spec.Resources != nil {
		limit = spec.Resources.Limits.Cpu()
	}
	if limit.IsZero() {
		return requested
	}
	return strconv.FormatInt(max(limit.MilliValue()/1000, 1), 10)
}

// isSameHost reports whether two addresses name one pod. Either may be its bare host name.
func isSameHost(a, b string) bool {
	isNameIn := func(name, address string) bool {
		return !strings.Contains(name, ".") && strings.HasPrefix(address, name+".")
	}
	return a == b || isNameIn(a, b) || isNameIn(b, a)
}

const c10d = "c10d"

func (p ElasticPolicy) bounds(replicas int32) (least, most int32) {
	return *cmp.Or(p.MinReplicas, p.MaxReplicas, &replicas), *cmp.Or(p.MaxReplicas, p.MinReplicas, &replicas)
}

func itoa(n int32) string { return strconv.Itoa(int(n)) }
