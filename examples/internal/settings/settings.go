// Package settings has the flags that the operator and the simulator share, so that
// both describe a job alike.
package settings

import (
	"cmp"
	"errors"
	"flag"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
)

// Settings apply to every job.
type Settings struct {
	ClusterDomain string
	// ServicePerReplica gives every job Kubeflow's addressing, unless it names a subdomain.
	ServicePerReplica bool
	PyTorch           pytorch.Options
	MPI               mpi.Options
	// SupervisorImage is empty if no job may restart in place or have a progress deadline.
	SupervisorImage string
	// Gang is nil without gang scheduling.
	Gang          *gang.Scheduler
	SchedulerName string
	// Queued turns the queue on, with the options in Queue.
	Queued bool
	Queue  queue.Options
}

// Bind defines the flags.
func (s *Settings) Bind(flags *flag.FlagSet) {
	flags.StringVar(&s.ClusterDomain, "cluster-domain", "cluster.local", "the cluster's DNS `suffix`")
	flags.BoolVar(&s.ServicePerReplica, "service-per-replica", false, "give each replica a Service of its name, as Kubeflow does")
	flags.StringVar(&s.PyTorch.WaitImage, "pytorch-init-container-image", "", "`image` of an init container in which workers wait for the master (default none)")
	flags.StringVar(&s.MPI.KubectlDeliveryImage, "mpi-kubectl-delivery-image", "", "`image` that gives MPI launchers kubectl (default Kubeflow's)")
	flags.StringVar(&s.SupervisorImage, "supervisor-image", "", "`image` with /supervisor, to name failed ranks, restart in place and find hangs (default none)")
	flags.Func("gang-scheduler-name", "gang `scheduler`: volcano, scheduler-plugins, kai or kubernetes; any other name is that of scheduler-plugins' scheduler (default none)", s.chooseGang)
	flags.StringVar(&s.SchedulerName, "scheduler-name", "", "`name` under which the gang scheduler is installed (default its usual one)")
	flags.BoolVar(&s.Queued, "queue", false, "admit, place and resize jobs with the cluster-wide queue")
	flags.DurationVar(&s.Queue.StarveAfter, "queue-starve-after", 0, "wait after which nothing overtakes a job and others shrink for it (default: see docs/queue.md)")
	flags.DurationVar(&s.Queue.GrowAfter, "queue-grow-after", 0, "calm after which jobs grow into idle room (default 1m)")
	flags.Func("queue-policy", "the queue's `policy`: FirstCome or ShortestFirst (default FirstCome)", s.choosePolicy)
	flags.DurationVar(&s.Queue.ResizeCost, "queue-resize-cost", 0, "time without work after a start or a resize, which ShortestFirst weighs (default 30s)")
}

func (s *Settings) choosePolicy(name string) error {
	for _, policy := range []queue.Policy{queue.FirstCome, queue.ShortestFirst} {
		if strings.EqualFold(name, string(policy)) {
			s.Queue.Policy = policy
			return nil
		}
	}
	return errors.New("choose FirstCome or ShortestFirst")
}

func (s *Settings) chooseGang(name string) error {
	switch strings.ToLower(name) {
	case "":
		s.Gang = nil
	case "volcano":
		s.Gang = ptr.To(gang.Volcano())
	case "scheduler-plugins":
		s.Gang = ptr.To(gang.SchedulerPlugins())
	case "kai", gang.KAI().Name:
		s.Gang = ptr.To(gang.KAI())
	case "kubernetes":
		s.Gang = ptr.To(gang.Kubernetes())
	default:
		// Kubeflow's operators read the flag so.
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return errors.New("choose volcano, scheduler-plugins, kai or kubernetes, or give the name under which scheduler-plugins is installed")
		}
		s.Gang = ptr.To(gang.SchedulerPlugins())
		s.Gang.Name = name
	}
	return nil
}

// Check refuses a flag that would have no effect.
func (s *Settings) Check() error {
	switch {
	case s.SchedulerName != "" && s.Gang == nil:
		return errors.New("--scheduler-name needs --gang-scheduler-name")
	case s.Queue != queue.Options{} && !s.Queued:
		return errors.New("--queue-policy, --queue-resize-cost, --queue-starve-after and --queue-grow-after need --queue")
	case s.Queue.ResizeCost != 0 && s.Queue.Policy != queue.ShortestFirst:
		return errors.New("--queue-resize-cost needs --queue-policy=ShortestFirst")
	}
	return nil
}

// Apply adds what every kind of job gets.
func (s *Settings) Apply(job jobs.Job) jobs.Job {
	job.ClusterDomain = s.ClusterDomain
	if s.SupervisorImage != "" {
		// A driver puts in the real address. This one is for the simulator to print.
		job.Supervisor = supervisor.Options{Image: s.SupervisorImage, URL: "http://jobkit-operator.jobkit.svc:8082"}
	}
	// mpi-operator has one Service for a job, and its pods' names rest on that.
	if s.ServicePerReplica && job.Policy.Subdomain == "" && !job.Dialect.OneServiceOnly {
		job.Policy.ServicePerReplica = true
	}
	if s.Gang != nil {
		scheduler := *s.Gang
		scheduler.Name = cmp.Or(s.SchedulerName, scheduler.Name)
		job.Plugins = append(job.Plugins, scheduler)
	}
	return job
}
