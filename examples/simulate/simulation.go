package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
)

const (
	tick = time.Second
	// patience is how long nothing may happen before the simulation ends. It is
	// longer than any backoff.
	patience = 6 * time.Minute
)

// A simulation is some jobs on one cluster. Children start a tick after they are
// made. Those that a job waits for exit with 0 once it has done its work, which goes
// faster the more of its replicas are ready.
type simulation struct {
	*options
	cluster *jobstest.Cluster
	nodes   []*corev1.Node
	players []*player
	// samples has the state of the cluster at each tick, with a queue.
	samples []sample
}

// A player is one job in a simulation.
type player struct {
	*manifest
	arrives time.Duration
	// run is nil until it has arrived.
	run        *jobstest.Run
	injections []injection
	// done is the work that it has done toward its next exits, of those in work.
	done, work time.Duration
	objects    objects
}

func simulate(o *options, manifests []*manifest, nodes []*corev1.Node) (*simulation, error) {
	cluster := jobstest.Options{Nodes: nodes}
	if o.Queued {
		cluster.Queue = &o.Queue
	}
	s := &simulation{options: o, cluster: jobstest.NewCluster(cluster), nodes: nodes}
	for i, m := range manifests {
		s.players = append(s.players, s.newPlayer(m, time.Duration(i)*o.arrival))
	}

	longestIdle := patience + o.Queue.StarveAfter + s.longestHang()
	for idle := time.Duration(0); slices.ContainsFunc(s.players, (*player).unfinished) && idle < longestIdle; idle += tick {
		for _, p := range s.players {
			busy, err := s.play(p)
			if err != nil {
				return nil, fmt.Errorf("%s: %s: %w", p.file, p, err)
			}
			if busy {
				idle = 0
			}
		}
		if o.Queued {
			s.samples = append(s.samples, s.sample())
		}
		if err := s.cluster.Wait(tick); err != nil {
			return nil, err
		}
	}
	return s, s.cluster.Wait(s.lastTimer())
}

func (s *simulation) newPlayer(m *manifest, arrives time.Duration) *player {
	p := &player{manifest: m, arrives: arrives, work: s.duration}
	if policy := m.job.Policy; policy.ActiveDeadlineSeconds != nil { // an undisturbed job is to succeed
		deadline := time.Duration(min(*policy.ActiveDeadlineSeconds, 1<<30)) * time.Second
		p.work = min(p.work, deadline/time.Duration(2+len(policy.StartOrder)))
	}
	for _, i := range s.injections {
		if i.job == "" || i.job == m.job.Owner.Name {
			p.injections = append(p.injections, i)
		}
	}
	slices.SortStableFunc(p.injections, func(a, b injection) int { return cmp.Compare(a.at, b.at) })
	return p
}

func (p *player) unfinished() bool {
	return p.run == nil || (!p.run.Status().Finished() && p.job.Managed())
}

func (s *simulation) now() time.Duration { return s.cluster.Now().Sub(jobstest.Epoch()) }

// play takes a job through one tick, and reports whether anything is still to come of it.
func (s *simulation) play(p *player) (busy bool, err error) {
	switch {
	case s.now() < p.arrives:
		return true, nil
	case p.run == nil:
		p.run = s.cluster.Submit(p.job)
		err = p.run.Do()
	case p.unfinished():
		busy, err = p.advance()
	}
	for err == nil && p.unfinished() && len(p.injections) > 0 && p.injections[0].at <= s.now()-p.arrives {
		// Taken bare, so that a mistake in it is not reported with a whole timeline.
		if err := p.injections[0].step(p.run); err != nil {
			return false, fmt.Errorf("--inject %s: %w", p.injections[0].text, err)
		}
		p.injections, err = p.injections[1:], p.run.Do()
	}
	if s.output == "yaml" && err == nil {
		p.objects.collect(p.run)
	}
	return busy || (len(p.injections) > 0 && p.unfinished()), err
}

func (p *player) advance() (busy bool, err error) {
	if err := p.run.Do(jobstest.Start()); err != nil {
		return false, err
	}
	awaited := p.run.Awaited()
	if len(awaited) == 0 {
		return false, nil
	}
	if p.done += time.Duration(float64(tick) * speed(p.run.Job())); p.done < p.work {
		return true, nil
	}
	exits := make([]jobstest.Step, len(awaited))
	for i, child := range awaited {
		exits[i] = jobstest.Exit(child, 0)
	}
	p.done = 0
	return true, p.run.Do(jobstest.Together(exits...))
}

// speed is how an elastic role's ready replicas compare with those it asked for.
func speed(job jobs.Job) float64 {
	for _, role := range job.Roles {
		if role.Required() < role.Span() && role.Replicas > 0 {
			return float64(max(job.Status.ReplicaStatuses[role.Name].Ready, 1)) / float64(role.Replicas)
		}
	}
	return 1
}

// longestHang is how long a job may be without progress before its policy acts, as far as a simulation can wait.
func (s *simulation) longestHang() time.Duration {
	var seconds int64
	for _, p := range s.players {
		for _, limit := range []*int64{p.job.Policy.ProgressDeadlineSeconds, p.job.Policy.ProgressWarmupSeconds} {
			seconds = max(seconds, min(ptr.Deref(limit, 0), int64(longest.Seconds())))
		}
	}
	return 2 * time.Duration(seconds) * time.Second // a warm-up and a deadline may add up
}

// lastTimer is the wait that lets every deadline and then every TTL pass.
func (s *simulation) lastTimer() time.Duration {
	var wait int64
	for _, p := range s.players {
		policy := p.job.Policy
		own := int64(ptr.Deref(policy.TTLSecondsAfterFinished, 0))
		if p.unfinished() {
			own += min(ptr.Deref(policy.ActiveDeadlineSeconds, 0), 1<<31)
		}
		wait = max(wait, own)
	}
	return time.Duration(wait) * time.Second
}
