package pytorch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

const containerName = "pytorch"

// Job describes the spec to package jobs, which leaves its Owner and Status to fill in.
// The job succeeds when its master does; with none, when all workers do, or any if
// it is elastic.
func (s *Spec) Job(opts Options) jobs.Job {
	job := jobs.Job{Policy: s.RunPolicy, Plugins: []jobs.Plugin{s.Plugin(opts)}}
	job.Roles, job.Errors = jobs.Roles(specsPath, s.ReplicaSpecs,
		jobs.Role{Name: Master, MainContainer: containerName, RestartPolicy: jobs.RestartOnFailure, Leader: true},
		jobs.Role{Name: Worker, MainContainer: containerName, RestartPolicy: jobs.RestartOnFailure})
	job.Errors = append(job.Errors, s.validate(job)...)

	masters := job.Role(Master).Replicas
	for i := range job.Roles {
		role := &job.Roles[i]
		role.Coupled = s.ElasticPolicy == nil
		if role.Name == Worker {
			role.Leader = masters == 0
			role.MayHaveSpares = s.ElasticPolicy == nil
			role.FirstIsCoupled = s.ElasticPolicy != nil && s.ElasticPolicy.meetsAtWorker()
			if s.ElasticPolicy != nil && len(job.Errors) == 0 {
				least, most := s.ElasticPolicy.bounds(masters + role.Replicas)
				role.MinReplicas, role.MaxReplicas = max(least-masters, 1), most
			}
		}
	}
	if s.ElasticPolicy != nil && s.ElasticPolicy.meetsOutside() && job.Policy.OnFailure == "" {
		job.Policy.FailureRules = withClosedRendezvousRule(job)
	}
	switch {
	case len(job.Policy.SuccessRules) > 0:
	case masters > 0:
		job.Policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{Master}}}
	case s.ElasticPolicy != nil:
		job.Policy.SuccessRules = []jobs.SuccessRule{{AtLeast: ptr.To[int32](1)}}
	}
	return job
}

// Plugin wires the roles Master and Worker of any job, and leaves its other roles alone. Of the
// spec it reads only NprocPerNode and ElasticPolicy. For roles with other names, see [jobs.ForRoles].
func (s *Spec) Plugin(opts Options) jobs.Plugin { return jobs.ByRank(plugin{s, opts}) }

type plugin struct {
	spec *Spec
	opts Options
}

func (p plugin) Wire(t jobs.Topology) (jobs.Wiring, error) {
	job, elastic := t.Job, p.spec.ElasticPolicy
	master, worker := job.Role(Master), job.Role(Worker)
	if master.Name == "" && worker.Name == "" {
		return jobs.Wiring{}, errors.New("PyTorch needs a role named Master or Worker: name yours so with jobs.ForRoles")
	}
	if errs := p.spec.validate(job); len(errs) > 0 {
		return jobs.Wiring{}, errs.ToAggregate()
	}
	first := worker
	if master.Replicas > 0 {
		first = master
	}
	// The job's pods resolve a bare name, and torchrun knows that for its own before DNS has it.
	world := World{Host: job.ChildName(first.Name, 0), Port: portOf(first), Size: master.Replicas + worker.Replicas}

	findPeer := sync.OnceValues(func() (jobs.Child, *corev1.Container) { return t.Peer(Master, Worker) })
	wiring := jobs.Wiring{Edit: func(d jobs.Draft) {
		if d.Role != master.Name && d.Role != worker.Name {
			return
		}
		// Kubeflow declares the default port on a pod that has none, whichever port the master has.
		pods.AddPort(d.Main(), portName, defaultPort)
		replica := p.replicaOf(job, world, d)
		var own []string
		if peer, peerMain := findPeer(); isWired(peerMain) {
			replica.Peer = peerMain
			own = differences(job.Role(d.Role), job.Role(peer.Role), replica.ProcsPerNode)
			if job.Role(Worker).Indexes == nil {
				replica = rankedLike(replica, d, peer, peerMain)
			}
		}
		_ = wire(&d.Pod.Spec, replica, own) // validation has made the same checks
	}}
	if elastic == nil && resized(t, world.Size) {
		wiring.Warnings = []string{"the job was resized and is not elastic, so its older pods expect another world size: suspend and resume it"}
	}
	if procs := p.spec.NprocPerNode; procs != nil && procs.Type == intstr.Int {
		wiring.Warnings = append(wiring.Warnings, "spec.nprocPerNode: put the number in quotes, or Kueue and Kubeflow's clients cannot read the job")
	}
	if elastic != nil && elastic.RDZVPort != nil && elastic.RDZVHost == "" && !elastic.Standalone {
		wiring.Ports = map[string][]int32{worker.Name: {*elastic.RDZVPort}}
	}
	if elastic != nil && len(elastic.Metrics) > 0 {
		wiring.Resources = []jobs.Resource{autoscaler(job.Owner, worker, elastic.Metrics)}
	}
	return wiring, nil
}

// resized reports whether a pod was made for a world of another size.
func resized(t jobs.Topology, size int32) bool {
	for _, role := range t.Job.Roles {
		if _, set := nodeCount(role.Main().Env); set && role.Replicas > 0 {
			return false // the user keeps count
		}
	}
	want := itoa(size)
	for i := range t.Children {
		child := &t.Children[i]
		pod, ok := child.Object.(*corev1.Pod)
		if !ok || !child.Active {
			continue
		}
		for j := range pod.Spec.Containers {
			container := &pod.Spec.Containers[j]
			if count, set := nodeCount(container.Env); set && count != want && container.Name == t.Job.Role(child.Role).Main().Name {
				return true
			}
		}
	}
	return false
}

func nodeCount(env []corev1.EnvVar) (count string, set bool) {
	for _, v := range env {
		if v.Name == nodesVariable {
			return v.Value, true
		}
	}
	return "", false
}

// replicaOf is a draft's place in the job. A master is rank 0, and worker 0 hosts the rendezvous.
func (p plugin) replicaOf(job jobs.Job, world World, d jobs.Draft) Replica {
	masters := job.Role(Master).Replicas
	replica := Replica{World: world, Rank: d.Index, MainContainer: d.Main().Name, ProcsPerNode: p.spec.procs(), SharesGPU: podspec.SharesGPU(d.Pod.Annotations)}
	if indexes := job.Role(d.Role).Indexes; indexes != nil && p.spec.ElasticPolicy == nil {
		// A scale-down may have left gaps between the indexes, and ranks can have none.
		replica.Rank = int32(slices.Index(indexes, d.Index))
	}
	if strings.EqualFold(d.Role, Worker) && masters > 0 {
		replica.Rank += masters
		replica.Wait = p.opts
	}
	replica.Address = job.Address(d.Role, d.Index)
	if p.spec.ElasticPolicy == nil {
		return replica
	}
	replica.Elastic = ptr.To(*p.spec.ElasticPolicy)
	replica.Elastic.RDZVID = cmp.Or(replica.Elastic.RDZVID, rendezvousID(job, replica.Elastic))
	replica.RendezvousHost = job.ChildName(Worker, 0)
	replica.RendezvousPort = portOf(job.Role(Worker))
	return replica
}

// rendezvousID is the job's name if the rendezvous goes with its pods. A store outside the job keeps a closed
// one for hours, so there each job and each whole start has its own. Worker 0 has a new attempt at every such start.
func rendezvousID(job jobs.Job, policy *ElasticPolicy) string {
	if cmp.Or(policy.RDZVBackend, c10d) == c10d && policy.RDZVHost == "" {
		return job.Owner.Name
	}
	return fmt.Sprintf("%s-%.8s-%d", job.Owner.Name, job.Owner.UID, job.Status.Attempt(Worker, 0))
}

// withClosedRendezvousRule has the whole job start anew where one pod would be restarted. An agent that
// fails closes the rendezvous for good, and so any that starts under the same id exits with 1 at once.
func withClosedRendezvousRule(job jobs.Job) []jobs.FailureRule {
	rule := jobs.FailureRule{Name: "rendezvous-closed", ExitCodes: []int32{1}, Action: jobs.RestartJob}
	for _, role := range job.Roles {
		if role.RestartPolicy == jobs.RestartOnFailure {
			rule.Roles = append(rule.Roles, role.Name)
		}
	}
	if len(rule.Roles) == 0 {
		return job.Policy.FailureRules
	}
	return append(slices.Clip(job.Policy.FailureRules), rule)
}

// rankedLike returns a worker's replica with its rank counted as a running worker's was. An
// edit that adds or removes the master would otherwise give two pods one rank.
func rankedLike(replica Replica, d jobs.Draft, peer jobs.Child, peerMain *corev1.Container) Replica {
	rank, err := strconv.ParseInt(podspec.EnvValue(peerMain, "PET_NODE_RANK"), 10, 32)
	masters := int32(rank) - peer.Index
	if err != nil || replica.Elastic != nil || d.Role != Worker || peer.Role != Worker || (masters != 0 && masters != 1) {
		return replica
	}
	replica.Rank = d.Index + masters
	replica.World.Size = max(replica.World.Size, replica.Rank+1)
	return replica
}

func (s *Spec) procs() string {
	switch {
	case s.NprocPerNode != nil:
		return s.NprocPerNode.String()
	case s.ElasticPolicy != nil && s.ElasticPolicy.NProcPerNode != nil:
		return itoa(*s.ElasticPolicy.NProcPerNode)
	}
	return ""
}

func portOf(role jobs.Role) int32 { return podspec.Port(role.Main(), portName, defaultPort) }

func autoscaler(owner jobs.Owner, workers jobs.Role, metrics []autoscalingv2.MetricSpec) jobs.Resource {
	kind := autoscalingv2.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler")
	scaler := jobs.NewResource(kind, owner.Name, func(hpa *autoscalingv2.HorizontalPodAutoscaler) {
		hpa.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{
			APIVersion: owner.Kind.GroupVersion().String(), Kind: owner.Kind.Kind, Name: owner.Name,
		}
		hpa.Spec.MinReplicas, hpa.Spec.MaxReplicas = ptr.To(workers.MinReplicas), workers.MaxReplicas
		hpa.Spec.Metrics = nil
		for _, metric := range metrics {
			hpa.Spec.Metrics = append(hpa.Spec.Metrics, *metric.DeepCopy())
		}
	})
	scaler.Transient = true
	scaler.Optional = true
	return scaler
}

// meetsAtWorker reports whether worker 0 holds the rendezvous, without which every other agent exits.
func (p *ElasticPolicy) meetsAtWorker() bool {
	return cmp.Or(p.RDZVBackend, c10d) == c10d && p.RDZVHost == "" && !p.Standalone
}

// meetsOutside reports whether the rendezvous is in a store that outlasts the pods, under an id of our choosing.
func (p *ElasticPolicy) meetsOutside() bool {
	return !p.meetsAtWorker() && !p.Standalone && p.RDZVID == ""
}
