package jobstest

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
	"github.com/jobkit/jobkit/tensorflow"
)

var (
	seeds     = flag.Uint64("seeds", 60, "seeds for each scenario of TestStress")
	firstSeed = flag.Uint64("first-seed", 0, "the first of them")
)

type scenario struct {
	cluster Options
	jobs    []jobs.Job
}

func alone(job jobs.Job, plugins ...jobs.Plugin) scenario {
	job.Plugins = append(job.Plugins, plugins...)
	return scenario{jobs: []jobs.Job{job}}
}

func withCommands(job jobs.Job) jobs.Job {
	for i := range job.Roles {
		job.Roles[i].Template = job.Roles[i].Template.DeepCopy()
		job.Roles[i].Template.Spec.Containers[0].Command = []string{"train"}
	}
	return job
}

func withSpare(job jobs.Job) jobs.Job {
	job.Roles[len(job.Roles)-1].Spares = 1
	return job
}

func named(name string, job jobs.Job) jobs.Job {
	job.Owner.Name = name
	return job
}

func scenarios() map[string]scenario {
	retried := func(n int32) jobs.ReplicaSpec { return Replicas(n, jobs.RestartExitCode) }
	replaced := jobs.RunPolicy{OnFailure: jobs.RestartReplica}
	inPlace := jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true}
	torch := func(policy jobs.RunPolicy) jobs.Job {
		return (&pytorch.Spec{RunPolicy: policy, ReplicaSpecs: Specs{"Master": retried(1), "Worker": retried(2)}}).Job(pytorch.Options{})
	}
	launched := func(transport mpi.Transport, policy jobs.RunPolicy) jobs.Job {
		return (&mpi.Spec{Transport: transport, RunPolicy: policy, ReplicaSpecs: Specs{"Launcher": retried(1), "Worker": retried(2)}}).Job(mpi.Options{})
	}
	inJob := func(policy jobs.RunPolicy) jobs.Job {
		spec := mpi.Spec{RunPolicy: policy, ReplicaSpecs: Specs{"Launcher": retried(1), "Worker": retried(2)}}
		return spec.Job(mpi.Options{V2beta1: true, LikeMPIOperator: true})
	}
	scaled := func(least, replicas, most int32, worker jobs.ReplicaSpec, policy jobs.RunPolicy) jobs.Job {
		worker.Replicas, policy.CleanPodPolicy = &replicas, jobs.CleanRunning
		return (&tensorflow.Spec{MinInstances: &least, MaxInstances: &most, RunPolicy: policy, ReplicaSpecs: Specs{"PS": retried(1), "Worker": worker}}).Job()
	}
	gpu, half := fixture.Limited(retried(1), fixture.GPU, "1"), retried(1)
	half.Template.Annotations = map[string]string{"kubeshare/gpu_request": "0.5"}
	nodes := []*corev1.Node{fixture.Node("a", fixture.GPU, "2"), fixture.Node("b", fixture.GPU, "1")}
	nodes[1].Annotations = map[string]string{"kubeshare/gpu_info": "GPU-0:1000"}
	queued := Options{Queue: &queue.Options{}, Nodes: nodes}

	shortest := Options{Queue: &queue.Options{Policy: queue.ShortestFirst, ResizeCost: time.Second, GrowAfter: 5 * time.Second, StarveAfter: time.Minute}, Nodes: nodes}
	preemptible := jobs.RunPolicy{OnFailure: jobs.RestartReplica, SchedulingPolicy: &jobs.SchedulingPolicy{Preemptible: true}}

	victims := NewJob(Specs{"Worker": retried(3)}, jobs.RunPolicy{OnFailure: jobs.RestartReplica, ServicePerReplica: true, ForceDeleteAfterSeconds: ptr.To[int64](1)})
	victims.Overrides.ScaleDown = func(a, b jobs.Child) int { return cmp.Compare(a.Index, b.Index) }

	mixed := NewJob(Specs{"Launcher": retried(1), "Worker": retried(2)}, jobs.RunPolicy{OnFailure: jobs.RestartJob})
	mixed.Roles[0].RunAs = fixture.AsBatchJob()
	return map[string]scenario{
		"two kinds of child":      alone(mixed),
		"a launcher job":          alone(inJob(jobs.RunPolicy{OnFailure: jobs.RestartJob, BackoffLimit: ptr.To[int32](1000)})),
		"a launcher job in place": alone(withCommands(inJob(inPlace))),
		"a queued launcher job":   {cluster: queued, jobs: []jobs.Job{inJob(replaced)}},
		"limits": alone(torch(jobs.RunPolicy{
			BackoffLimit: ptr.To[int32](2), DisruptionLimit: ptr.To[int32](3), ActiveDeadlineSeconds: ptr.To[int64](120),
			CleanPodPolicy: jobs.CleanAll, TTLSecondsAfterFinished: ptr.To[int32](30),
		})),
		"spares":             alone(withSpare(withCommands((&pytorch.Spec{RunPolicy: inPlace, ReplicaSpecs: Specs{"Worker": retried(3)}}).Job(pytorch.Options{})))),
		"spares under mpi":   alone(withSpare(withCommands(launched(mpi.SSH, inPlace)))),
		"replica restarts":   alone(NewJob(Specs{"Worker": retried(2)}, replaced)),
		"whole-job restarts": alone(torch(jobs.RunPolicy{OnFailure: jobs.RestartJob}), gang.Volcano()),
		"elastic": alone((&pytorch.Spec{ReplicaSpecs: Specs{"Worker": Replicas(2, "")}, ElasticPolicy: &pytorch.ElasticPolicy{
			MinReplicas: ptr.To[int32](1), MaxReplicas: ptr.To[int32](3),
			Metrics: []autoscalingv2.MetricSpec{{Type: "Resource", Resource: &autoscalingv2.ResourceMetricSource{Name: "cpu"}}},
		}}).Job(pytorch.Options{}), gang.Scheduler{Kind: gang.Kubernetes().Kind, Fill: gang.Kubernetes().Fill, Join: gang.Kubernetes().Join}),
		"mpi over exec": alone(launched(mpi.Exec, replaced), gang.SchedulerPlugins()),
		"mpi over ssh":  alone(launched(mpi.SSH, jobs.RunPolicy{OnFailure: jobs.RestartJob, OverlapAttempts: true})),
		"rules": alone((&tensorflow.Spec{ReplicaSpecs: Specs{"Chief": retried(1), "Worker": retried(2), "Evaluator": retried(1)}, RunPolicy: jobs.RunPolicy{
			FailureRules: []jobs.FailureRule{
				{Roles: []string{"Worker"}, Action: jobs.RestartRole},
				{Disruption: true, Roles: []string{"Chief"}, Action: jobs.RestartJob, Counted: ptr.To(true)},
				{ExitCodes: []int32{1}, Action: jobs.RestartReplica, Counted: ptr.To(false)},
			},
			SuccessRules: []jobs.SuccessRule{{Roles: []string{"Chief", "Evaluator"}}},
			StartOrder:   []jobs.Dependency{{Role: "Evaluator", After: "Chief", Until: jobs.Complete}},
		}}).Job()),
		"in place": alone(withCommands(torch(jobs.RunPolicy{
			OnFailure: jobs.RestartJob, RestartInPlace: true, ProgressDeadlineSeconds: ptr.To[int64](20), AvoidNodes: &jobs.NodePolicy{Taints: []string{stressTaint}},
		}))),
		"roles in place": alone(withCommands(launched(mpi.SSH, jobs.RunPolicy{
			RestartInPlace: true, BackoffLimit: ptr.To[int32](4), FailureRules: []jobs.FailureRule{{Roles: []string{"Worker"}, Action: jobs.RestartRole}},
		}))),
		"jobset in place": alone(withCommands(fixture.JobSet(jobset.Spec{
			ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2)},
			FailurePolicy:  &jobset.FailurePolicy{MaxRestarts: 5, RestartStrategy: jobset.InPlaceRestart},
		}))),
		"chosen victims": alone(victims),
		"jobset in order": alone(fixture.JobSet(jobset.Spec{
			ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2)},
			StartupPolicy:  &jobset.StartupPolicy{Order: jobset.InOrder},
			FailurePolicy:  &jobset.FailurePolicy{MaxRestarts: 3, RestartStrategy: "BlockingRecreate"},
		}), gang.Volcano()),
		"jobset rules": alone(fixture.JobSet(jobset.Spec{
			ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2)},
			FailurePolicy:  &jobset.FailurePolicy{MaxRestarts: 3, Rules: []jobset.FailureRule{{Action: "RestartJob", TargetReplicatedJobs: []string{"b"}}}},
		})),
		"queue":          {queued, []jobs.Job{named("x", scaled(1, 2, 3, gpu, replaced)), named("y", scaled(2, 2, 2, gpu, jobs.RunPolicy{OnFailure: jobs.RestartJob}))}},
		"shortest first": {shortest, []jobs.Job{named("x", scaled(2, 2, 3, gpu, preemptible)), named("y", scaled(2, 2, 2, gpu, replaced))}},
		"queued jobset": {queued, []jobs.Job{fixture.JobSet(jobset.Spec{
			ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2)},
			FailurePolicy:  &jobset.FailurePolicy{MaxRestarts: 3},
		})}},
		"shared GPUs": {queued, []jobs.Job{queue.AsSharePods(scaled(1, 1, 2, half, replaced))}},
	}
}

func TestStress(t *testing.T) {
	all := scenarios()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Stress(t, StressOptions{Cluster: all[name].cluster, FirstSeed: *firstSeed, Seeds: *seeds}, all[name].jobs...)
		})
	}
}

// Each of these takes some thousands of seeds to come about.
func TestRareRuns(t *testing.T) {
	for name, c := range map[string]struct {
		scenario string
		seed     uint64
	}{
		"a stale status starts no program with an old count":        {"jobset in place", 5556},
		"a result is kept after an ending that was never stored":    {"queued jobset", 8046},
		"a job that meets a hang and then a bad node comes to run":  {"in place", 36730},
		"a finished pod with no label is retired only once":         {"roles in place", 31973},
		"a timer of a few nanoseconds ends":                         {"in place", 24366},
		"an orphan beyond the job's size is adopted and waited for": {"jobset in place", 34093},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenarios()[c.scenario]
			Stress(t, StressOptions{Cluster: s.cluster, FirstSeed: c.seed, Seeds: 1}, s.jobs...)
		})
	}
}

// broken is a store that breaks one of the rules of counting.
type broken struct {
	*store
	rule     int
	deferred *status.Job
}

func (b *broken) WriteStatus(ctx context.Context, next status.Job) (status.Job, error) {
	stored := b.seen.job.Status
	switch b.rule {
	case 1:
		b.deferred = &next
		return next, nil
	case 2:
		counted := stored
		counted.Failures, counted.Disruptions = next.Failures, next.Disruptions
		counted.Incidents = next.Incidents
		if _, err := b.store.WriteStatus(ctx, counted); err != nil {
			return next, err
		}
	case 3:
		b.seen = b.run.version
	case 4:
		if equality.Semantic.DeepEqual(stored, next) {
			return next, nil
		}
	}
	return b.store.WriteStatus(ctx, next)
}

func (b *broken) flush() (err error) {
	if b.deferred != nil {
		_, err = b.store.WriteStatus(context.Background(), *b.deferred)
		b.deferred = nil
	}
	return err
}

func (b *broken) Create(ctx context.Context, object jobs.Object) error {
	if err := b.flush(); err != nil {
		return err
	}
	return b.store.Create(ctx, object)
}

func (b *broken) Delete(ctx context.Context, deletion jobs.Deletion) error {
	if b.rule == 5 {
		deletion.UID = ""
	}
	return b.store.Delete(ctx, deletion)
}

func (b *broken) List(ctx context.Context, kind schema.GroupVersionKind, live bool) ([]jobs.Object, error) {
	return b.store.List(ctx, kind, live && b.rule != 6)
}

func (b *broken) Get(ctx context.Context, ref jobs.Ref) (jobs.Object, error) {
	if b.rule == 6 {
		return nil, notFound(ref)
	}
	return b.store.Get(ctx, ref)
}

type recorder struct{ failure string }

func (*recorder) Helper() {}

func (r *recorder) Fatalf(format string, args ...any) { r.failure = fmt.Sprintf(format, args...) }

func TestStressFindsEachBrokenRule(t *testing.T) {
	for i, c := range []struct{ name, want string }{
		{"deleting before the status write", "deleted before status had retired it"},
		{"counting and retiring in two writes", "incidents were dealt with, and 0 counted"},
		{"no lock on the status write", "a bad status was written"},
		{"no write when status is unchanged", "was made as attempt|was made again|was replaced without|finished job"},
		{"no UID precondition", "deleted before status had retired it|of another owner"},
		{"no live read before concluding a loss", "disruption was counted twice, or did not happen"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			sabotage := func(s engine.Store) (engine.Store, func()) {
				b := &broken{store: s.(*store), rule: i + 1}
				return b, func() { _ = b.flush() }
			}
			var r recorder
			Stress(&r, StressOptions{Seeds: 5000, sabotage: sabotage}, scenarios()["replica restarts"].jobs...)
			headline, _, _ := strings.Cut(r.failure, "\n")
			if !strings.HasPrefix(headline, "seed ") || !regexp.MustCompile(c.want).MatchString(headline) {
				t.Fatalf("want a seed and %q, got %q", c.want, r.failure)
			}
			if lines := strings.Count(r.failure, "\n"); lines > 45 {
				t.Errorf("the timeline was not shrunk: %d lines\n%s", lines, r.failure)
			}
			t.Log(r.failure)
		})
	}
}

func TestStressNamesItsMisuse(t *testing.T) {
	workers := func(n int32) jobs.Job {
		return NewJob(Specs{"Worker": Replicas(n, jobs.RestartExitCode)}, jobs.RunPolicy{})
	}
	for want, all := range map[string][]jobs.Job{
		"at least one job":   nil,
		"its own Owner.Name": {workers(2), workers(2)},
		"job 0 is invalid":   {{}},
		"replicas":           {workers(-1)},
	} {
		var r recorder
		if Stress(&r, StressOptions{}, all...); !strings.Contains(r.failure, want) {
			t.Errorf("want %q, got %q", want, r.failure)
		}
	}
}

func TestStressFindsPeersThatDisagree(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(3, jobs.RestartExitCode)}, jobs.RunPolicy{})
	for _, agrees := range []bool{false, true} {
		job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(t jobs.Topology) (jobs.Wiring, error) {
			_, peer := t.Peer()
			return jobs.Wiring{Edit: func(d jobs.Draft) {
				jobs.AddEnv(d.Main(), jobs.Env("SIZE", fmt.Sprint(t.Job.Role("Worker").Replicas)))
				if agrees {
					pods.CopyEnv(d.Main(), peer, "SIZE")
				}
			}}, nil
		})}
		var r recorder
		Stress(&r, StressOptions{Seeds: 300, Shared: []string{"SIZE"}}, job)
		if (r.failure == "") != agrees || (!agrees && !strings.Contains(r.failure, "and its peer")) {
			t.Errorf("with agreement %t, got %q", agrees, r.failure)
		}
	}
}

// deaf is a store whose deletes do nothing.
type deaf struct{ engine.Store }

func (deaf) Delete(context.Context, jobs.Deletion) error { return nil }

func TestStressFindsAJobThatDoesNotStop(t *testing.T) {
	var r recorder
	sabotage := func(s engine.Store) (engine.Store, func()) { return deaf{s}, func() {} }
	Stress(&r, StressOptions{sabotage: sabotage}, scenarios()["replica restarts"].jobs...)
	if !strings.Contains(r.failure, "runs on, though its job is") {
		t.Errorf("got %q", r.failure)
	}
}

func TestStressPrintsTheSeedOfAPanic(t *testing.T) {
	inPlugin := NewJob(Specs{"Worker": Replicas(2, jobs.RestartExitCode)}, jobs.RunPolicy{})
	inPlugin.Overrides.Backoff = func(int32) time.Duration { panic("boom") }
	inStore := func(engine.Store) (engine.Store, func()) { panic("boom") }
	var first, second recorder
	Stress(&first, StressOptions{}, inPlugin)
	Stress(&second, StressOptions{sabotage: inStore}, scenarios()["replica restarts"].jobs...)
	for _, r := range []recorder{first, second} {
		if !regexp.MustCompile(`^seed \d+: panic in .*stress_test.go.*boom`).MatchString(r.failure) {
			t.Errorf("got %q", r.failure)
		}
	}
}
