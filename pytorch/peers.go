package pytorch

import (
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

const (
	procsVariable = "PET_NPROC_PER_NODE"
	nodesVariable = "PET_NNODES"
	confVariable  = "PET_RDZV_CONF"
)

// sharedVariables have the same value in every pod of a world.
var sharedVariables = []string{
	"MASTER_ADDR", "MASTER_PORT", "WORLD_SIZE", "PET_MASTER_ADDR", "PET_MASTER_PORT", nodesVariable, procsVariable,
	"PET_RDZV_BACKEND", "PET_RDZV_ENDPOINT", "PET_RDZV_ID", "PET_STANDALONE", "PET_MAX_RESTARTS", "TORCH_DISABLE_SHARE_RDZV_TCP_STORE",
}

// rankVariables differ from pod to pod, but are in all of a world's pods or in none.
var rankVariables = []string{"RANK", "PET_NODE_RANK"}

// isWired reports whether a container has been told of a world, by this package or by Kubeflow.
func isWired(container *corev1.Container) bool {
	return container != nil && slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool { return slices.Contains(sharedVariables, v.Name) })
}

// agree gives a wired container the world of the replica's running peer. The variables in
// own are the pod's own business. Template is the container as it was before it was wired.
func (r Replica) agree(main, template *corev1.Container, own []string) {
	if !isWired(r.Peer) {
		return
	}
	// A pod that an edit has added has no place in a smaller world of fixed size.
	if nodes, err := strconv.Atoi(podspec.EnvValue(r.Peer, nodesVariable)); err == nil && int(r.Rank) >= nodes {
		own = append(slices.Clip(own), "WORLD_SIZE", nodesVariable)
	}
	for _, name := range sharedVariables {
		if !slices.Contains(own, name) {
			podspec.SetEnv(main, name, podspec.FindEnv(r.Peer, name))
		}
	}
	for _, name := range rankVariables {
		switch {
		case podspec.FindEnv(template, name) != nil:
		case podspec.FindEnv(r.Peer, name) == nil:
			podspec.SetEnv(main, name, nil)
		default:
			podspec.SetEnv(main, name, ptr.To(pods.Env(name, itoa(r.Rank))))
		}
	}
	if podspec.FindEnv(template, confVariable) == nil {
		podspec.SetEnv(main, confVariable, r.rendezvousConf())
	}
}

// rendezvousConf is the peer's settings of the rendezvous, in which only is_host is the pod's own.
func (r Replica) rendezvousConf() *corev1.EnvVar {
	conf := podspec.FindEnv(r.Peer, confVariable).DeepCopy()
	chosen := r.Elastic != nil && slices.ContainsFunc(r.Elastic.RDZVConf, func(c RDZVConf) bool { return c.Key == "is_host" })
	if conf == nil || chosen {
		return conf
	}
	host, _, _ := net.SplitHostPort(podspec.EnvValue(r.Peer, "PET_RDZV_ENDPOINT"))
	settings := strings.Split(conf.Value, ",")
	for i, setting := range settings {
		if strings.HasPrefix(setting, "is_host=") {
			settings[i] = isHostSetting(isSameHost(host, r.Address))
		}
	}
	conf.Value = strings.Join(settings, ",")
	return conf
}

func isHostSetting(isHost bool) string {
	if isHost {
		return "is_host=1"
	}
	return "is_host=0"
}

// differences names the shared variables on which a spec has two roles differ on purpose.
func differences(a, b jobs.Role, procs string) []string {
	var names []string
	mainA, mainB := a.Main(), b.Main()
	for _, name := range sharedVariables {
		if !equality.Semantic.DeepEqual(podspec.FindEnv(&mainA, name), podspec.FindEnv(&mainB, name)) {
			names = append(names, name)
		}
	}
	procsOf := func(role jobs.Role) string {
		return Replica{ProcsPerNode: procs, SharesGPU: podspec.SharesGPU(role.Template.Annotations)}.procsIn(&role.Template.Spec, role.Main())
	}
	if procsOf(a) != procsOf(b) {
		names = append(names, procsVariable)
	}
	return names
}
