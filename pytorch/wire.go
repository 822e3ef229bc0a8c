package pytorch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/pods"
)

const (
	portName    = "pytorchjob-port"
	defaultPort = 23456
	// torchrunGrace is the seconds after which torchrun kills its ranks, unless it is told the pod's own grace period.
	torchrunGrace = 30
)

// Replica is one pod's place in a PyTorch job.
type Replica struct {
	// World is where rank 0 listens, and how many pods there are. Its Port is 23456 if unset.
	World World
	// Rank is the pod's, from 0.
	Rank int32
	// MainContainer names the container that runs PyTorch. It is the first if unset.
	MainContainer string
	// ProcsPerNode is how many processes torchrun starts: a number, "auto" (the default),
	// "cpu" or "gpu". The function of that name says what the first two words become.
	ProcsPerNode string
	// SharesGPU says that the pod gets part of a GPU by an annotation, which its spec does not show.
	SharesGPU bool

	// Elastic, if set, has the pods meet at a rendezvous, and their number may change.
	Elastic *ElasticPolicy
	// Address is the pod's own, which an elastic job needs. The pod hosts the rendezvous if
	// this is the same text as the rendezvous's host, or one is the first part of the other.
	Address string
	// RendezvousHost and RendezvousPort are for an elastic job with a master, whose rendezvous
	// is on another pod. Each is the World's if unset. For a store outside the job, set
	// Elastic.RDZVHost instead, and no pod is told to host.
	RendezvousHost string
	RendezvousPort int32

	// Wait, if it has an image, holds every pod but rank 0 until World.Host resolves.
	Wait Options

	// Peer is the main container of a pod of the job that still runs, or nil at a whole start.
	// The pod gets that one's addresses, ports, sizes and rendezvous in place of those above.
	Peer *corev1.Container
}

// Wire gives a pod's spec all that plain python and torchrun need: the variables, in every container, the port
// and perhaps an init container. It keeps whatever the spec has already, so give it a
// new copy of your template for each pod. World.Host must resolve
// before its pod is ready, as under a headless Service that publishes such addresses.
func Wire(spec *corev1.PodSpec, replica Replica) error { return wire(spec, replica, nil) }

// wire takes from the replica's peer none of the variables in own.
func wire(spec *corev1.PodSpec, replica Replica, own []string) error {
	replica.World.Port = cmp.Or(replica.World.Port, defaultPort)
	if replica.ProcsPerNode == "" && replica.Elastic != nil && replica.Elastic.NProcPerNode != nil {
		replica.ProcsPerNode = itoa(*replica.Elastic.NProcPerNode)
	}
	main, err := podspec.Container(spec, replica.MainContainer)
	if err = cmp.Or(err, replica.check()); err != nil {
		return fmt.Errorf("wiring a PyTorch pod: %w", err)
	}

	env := []corev1.EnvVar{pods.Env("PYTHONUNBUFFERED", "1"), pods.Env(procsVariable, replica.procsIn(spec, *main))}
	if replica.Elastic == nil {
		env = append(env, Env(replica.World, replica.Rank)...)
	} else {
		env = append(env, replica.elasticEnv(main)...)
	}
	if grace := ptr.Deref(spec.TerminationGracePeriodSeconds, 0); grace > torchrunGrace {
		pods.AddEnv(main, pods.Env("TORCH_ELASTIC_SHUTDOWN_TIMEOUT", strconv.FormatInt(grace, 10)))
	}
	// A variable of ours would override one that comes from a ConfigMap.
	if len(main.EnvFrom) == 0 {
		pods.AddEnv(main, podspec.FlightRecorder(main)...)
	}
	for container := range podspec.AllContainers(spec) {
		template, kept := *container, own
		if container != main {
			// The peer's main container says nothing of what another sets for itself.
			kept = slices.Concat(own, podspec.EnvNames(container))
		}
		pods.AddEnv(container, env...)
		replica.agree(container, &template, kept)
	}
	pods.AddPort(main, portName, replica.World.Port)
	if replica.Wait.WaitImage != "" && replica.Rank != 0 {
		waiter := waitContainer(replica.Wait, replica.World.Host)
		waiter.SecurityContext = podspec.HelperContext(spec, main)
		pods.AddInitContainer(spec, waiter)
	}
	return nil
}

func (r Replica) check() error {
	switch {
	case r.World.Host == "" || strings.Count(r.World.Host, ":") == 1:
		return fmt.Errorf("World.Host must be the address of rank 0, with no port, not %q", r.World.Host)
	case len(validation.IsValidPortNum(int(r.World.Port))) > 0:
		return fmt.Errorf("World.Port must be between 1 and 65535, not %d", r.World.Port)
	case r.World.Size < 1:
		return fmt.Errorf("World.Size must be the number of pods, not %d", r.World.Size)
	case r.Rank < 0:
		return fmt.Errorf("Replica.Rank must not be negative, and is %d", r.Rank)
	case r.ProcsPerNode != "" && !validProcs(r.ProcsPerNode):
		return fmt.Errorf("ProcsPerNode, %q, %s", r.ProcsPerNode, procsRule)
	case r.Elastic == nil && r.Rank >= r.World.Size:
		return fmt.Errorf("Replica.Rank must be below World.Size, %d, and is %d", r.World.Size, r.Rank)
	case r.Elastic == nil:
		return nil
	case r.Address == "":
		return errors.New("an elastic job needs each pod's Address, to know which hosts the rendezvous")
	case r.Rank == 0 && !isSameHost(r.Address, r.World.Host):
		return fmt.Errorf("the Address of rank 0 must be written as World.Host is, %q, not as %q", r.World.Host, r.Address)
	}
	if least, most := r.Elastic.bounds(r.World.Size); least < 1 || least > most {
		return fmt.Errorf("Elastic.MinReplicas must be between 1 and MaxReplicas, not %d", least)
	}
	return r.Elastic.validateRendezvous(field.NewPath("Elastic")).ToAggregate()
}

func (r Replica) elasticEnv(main *corev1.Container) []corev1.EnvVar {
	rendezvous := World{Host: cmp.Or(r.RendezvousHost, r.World.Host), Port: cmp.Or(r.RendezvousPort, r.World.Port), Size: r.World.Size}
	policy := *r.Elastic
	if podspec.Mentions(main, "rdzv-endpoint", "rdzv_endpoint") || podspec.FindEnv(main, "PET_RDZV_ENDPOINT") != nil {
		// The pod names a rendezvous of its own, which may be on any host. So none is told that it is the host.
		policy.RDZVHost = cmp.Or(policy.RDZVHost, rendezvous.Host)
	}
	env := ElasticEnv(policy, rendezvous, r.Address)
	if hasMaster := rendezvous.Host != r.World.Host; hasMaster {
		env = append(env, plainEnv(r.World, r.Rank)...)
	}
	// Rank 0 tells the others its own fully qualified name, which resolves only under a subdomain.
	if !strings.Contains(r.Address, ".") {
		env = append(env, pods.Env("PET_LOCAL_ADDR", r.Address))
	}
	return env
}

// waitScript takes the name and the number of tries as arguments.
const waitScript = podspec.Resolves + `tries=$2
sleep ` + podspec.DNSPause + `
until resolves "$1"; do
  tries=$((tries - 1))
  if [ "$tries" -le 0 ]; then echo "$1 does not resolve" >&2; exit 1; fi
  sleep 1
done`

func waitContainer(opts Options, host string) corev1.Container {
	tries := fmt.Sprint(int64(cmp.Or(opts.WaitTimeout, 5*time.Minute).Seconds()))
	small := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("32Mi")}
	return corev1.Container{
		Name: "init-pytorch", Image: opts.WaitImage,
		Command:   []string{"sh", "-c", text.Unexpanded(waitScript), "wait", host, tries},
		Resources: corev1.ResourceRequirements{Requests: small, Limits: small.DeepCopy()},
	}
}
