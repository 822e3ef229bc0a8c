package pytorch

import (
	"cmp"
	"fmt"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobkit/jobkit/internal/podedit"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs"
)

const (
	containerName = "pytorch"
	portName      = "pytorchjob-port"
	defaultPort   = 23456
)

// Job describes the spec to package jobs, which leaves its Owner and Status to fill in.
// The job succeeds when its master does; with none, when all workers do, or any if
// it is elastic.
func (s *Spec) Job(opts Options) jobs.Job {
	job := jobs.Job{Policy: s.RunPolicy, Plugins: []jobs.Plugin{plugin{s, opts}}}
	job.Roles, job.Errors = jobs.Roles(specsPath, s.ReplicaSpecs,
		jobs.Role{Name: Master, MainContainer: containerName, RestartPolicy: jobs.RestartOnFailure, Leader: true},
		jobs.Role{Name: Worker, MainContainer: containerName, RestartPolicy: jobs.RestartOnFailure})
	job.Errors = append(job.Errors, s.validate(job)...)

	masters := job.Role(Master).Replicas
	for i := range job.Roles {
		if role := &job.Roles[i]; role.Name == Worker {
			role.Leader = masters == 0
			if s.ElasticPolicy != nil && len(job.Errors) == 0 {
				least, most := s.ElasticPolicy.bounds(masters + role.Replicas)
				role.MinReplicas, role.MaxReplicas = max(least-masters, 1), most
			}
		}
	}
	switch {
	case len(job.Policy.SuccessRules) > 0:
	case masters > 0:
		job.Policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{Master}}}
	case s.ElasticPolicy != nil:
		job.Policy.SuccessRules = []jobs.SuccessRule{{AtLeast: new(int32(1))}}
	}
	return job
}

type plugin struct {
	spec *Spec
	opts Options
}

func (p plugin) Wire(t jobs.Topology) (jobs.Wiring, error) {
	job, elastic := t.Job, p.spec.ElasticPolicy
	master, worker := job.Role(Master), job.Role(Worker)
	first := worker
	if master.Replicas > 0 {
		first = master
	}
	world := World{Host: job.Address(first.Name, 0), Port: portOf(first), Size: master.Replicas + worker.Replicas}

	wiring := jobs.Wiring{Edit: func(d jobs.Draft) {
		rank := d.Index
		if d.Role == Worker {
			rank += master.Replicas
		}
		main := d.Main()
		env := []corev1.EnvVar{jobs.Env("PYTHONUNBUFFERED", "1"), jobs.Env("PET_NPROC_PER_NODE", ProcsPerNode(p.spec.procs(), *main))}
		if elastic == nil {
			env = append(env, Env(world, rank)...)
		} else {
			env = append(env, p.elasticEnv(job, world, d.Replica, rank)...)
		}
		jobs.AddEnv(main, env...)
		podedit.AddPort(main, portName, defaultPort)
		if p.opts.WaitImage != "" && d.Role == Worker && master.Replicas > 0 {
			podedit.AddInitContainer(d.Pod, waitContainer(p.opts, world.Host))
		}
	}}
	if elastic == nil && resized(t, world.Size) {
		wiring.Warnings = []string{"the job was resized and is not elastic, so its older pods expect another world size: suspend and resume it"}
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
		if v.Name == "PET_NNODES" {
			return v.Value, true
		}
	}
	return "", false
}

func (p plugin) elasticEnv(job jobs.Job, world World, replica jobs.Replica, rank int32) []corev1.EnvVar {
	policy := *p.spec.ElasticPolicy
	policy.RDZVID = cmp.Or(policy.RDZVID, job.Owner.Name)
	rendezvous := World{Host: job.Address(Worker, 0), Port: portOf(job.Role(Worker)), Size: world.Size}
	address := job.Address(replica.Role, replica.Index)
	env := ElasticEnv(policy, rendezvous, address)
	if job.Role(Master).Replicas > 0 {
		env = append(env, plainEnv(world, rank)...)
	}
	// Rank 0 tells the others its own fully qualified name, which resolves only
	// under a subdomain.
	if name := job.ChildName(replica.Role, replica.Index); address == name {
		env = append(env, jobs.Env("PET_LOCAL_ADDR", name))
	}
	return env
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

func portOf(role jobs.Role) int32 { return podedit.Port(role.Main(), portName, defaultPort) }

func autoscaler(owner jobs.Owner, workers jobs.Role, metrics []autoscalingv2.MetricSpec) jobs.Resource {
	kind := autoscalingv2.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler")
	scaler := jobs.NewResource(kind, owner.Name, func(hpa *autoscalingv2.HorizontalPodAutoscaler) {
		hpa.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{
			APIVersion: owner.Kind.GroupVersion().String(), Kind: owner.Kind.Kind, Name: owner.Name,
		}
		hpa.Spec.MinReplicas, hpa.Spec.MaxReplicas = new(workers.MinReplicas), workers.MaxReplicas
		hpa.Spec.Metrics = nil
		for _, metric := range metrics {
			hpa.Spec.Metrics = append(hpa.Spec.Metrics, *metric.DeepCopy())
		}
	})
	scaler.Transient = true
	return scaler
}

// waitScript takes the name and the number of tries as arguments.
const waitScript = `tries=$2
until getent hosts "$1" >/dev/null 2>&1 || nslookup "$1" >/dev/null 2>&1; do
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
