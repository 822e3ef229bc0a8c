package queue

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/jobkit/jobkit/status"
)

// An outlook is what ShortestFirst makes of a job's past. Its times are seconds at the size that the job asks for.
type outlook struct {
	// weight is that size, in nodes.
	weight float64
	// service is what the job has had, and left what it is thought to need still.
	service, left float64
	// curves give the speed of each role at any size.
	curves []curve
	// chosen is set if its minimum has got a target.
	chosen bool
}

const (
	// newcomerSeconds is how long a job that has shown nothing is thought to need. One that has run
	// for a while is thought to need as much again, because the lengths of jobs have a long tail.
	newcomerSeconds = 600
	// measureFor is the shortest time over which a speed is measured.
	measureFor = 50 * time.Second
	maxSpeeds  = 12
	// firstSpeedSeconds is how much service a job that is watched for progress has to show a speed.
	firstSpeedSeconds = 300
	// forecastStep is how far a forecast must fall to be stored again, and longestForecast bounds it.
	forecastStep    = 0.9
	longestForecast = 1 << 40
	// overdueFactor is how many times its overrun a job is thought to need still.
	overdueFactor = 4
)

// lookAtAll fills in each job's outlook from its stored grant, before anything changes its members.
func (p *shortestFirst) lookAtAll() {
	for _, e := range p.entries {
		if e.phase == running || e.phase == waiting {
			p.look(e)
		}
	}
}

func (p *shortestFirst) look(e *entry) {
	var held float64
	for i := range e.roles {
		if r := &e.roles[i]; !r.later {
			e.weight += p.WeightOf(r.shape) * float64(r.asked)
			held += p.WeightOf(r.shape) * float64(r.size())
		}
	}
	e.weight = max(e.weight, 1e-9)
	serviceAt := func(t time.Time) float64 {
		return float64(max(e.next.ServiceSeconds, 0)) + held/e.weight*max(t.Sub(e.waitingSince()).Seconds(), 0)
	}
	e.service = serviceAt(p.now)
	e.left = e.service + newcomerSeconds

	sized := e.soleElasticRole()
	if sized != nil && e.phase == running && !p.isScattered(sized) {
		p.measure(e, sized)
	}
	e.curves = make([]curve, len(e.roles))
	for i := range e.roles {
		r := &e.roles[i]
		e.curves[i] = curve{asked: float64(max(r.asked, 1)), perNode: math.Floor(1/max(p.WeightOf(r.shape), 1e-6) + 1e-6)}
		if r == sized {
			e.curves[i].awaited = e.job.Policy.ProgressDeadlineSeconds != nil && e.service < firstSpeedSeconds
			e.curves[i].measured = slices.DeleteFunc(slices.Clone(e.next.Speeds), func(s status.Speed) bool { return min(int64(s.Replicas), s.Steps, s.Seconds) <= 0 })
		}
	}
	if progress := e.job.Status.Progress; progress != nil && progress.Step > 0 && progress.Total > 0 {
		if then := serviceAt(progress.Time.Time); then > 0 {
			e.left = max(e.heed(then*float64(progress.Total)/float64(min(progress.Step, progress.Total))), p.opts.ResizeCost.Seconds())
		}
	}
}

// heed returns the service that a job is thought to need still, given how much its progress says that it needs in all.
//
// A job is taken at its word only until it has had the least that it has ever forecast. From then on its remaining time
// rises with the time that it is overdue, up to that of a job that reports nothing. So a claim to be nearly done gains a
// job little, and a bar that begins again with each epoch costs it nothing.
func (e *entry) heed(forecast float64) float64 {
	lowest := float64(e.next.ForecastSeconds)
	if lowest <= 0 || forecast < lowest*forecastStep {
		lowest = math.Ceil(min(forecast, longestForecast))
		e.next.ForecastSeconds = int64(lowest)
	}
	claimed := forecast - e.service
	if e.service <= lowest {
		return claimed
	}
	overdue := e.service - lowest/forecastStep
	return min(max(claimed, overdueFactor*overdue), e.service+newcomerSeconds)
}

// soleElasticRole is nil if there are several, since a change of speed could then be any one's.
func (e *entry) soleElasticRole() (sole *role) {
	for i := range e.roles {
		if r := &e.roles[i]; r.isElastic() {
			if sole != nil {
				return nil
			}
			sole = r
		}
	}
	return sole
}

// measure notes the job's speed at its present size, from two of its reports since it got there.
// It measures again each time that it has been there twice as long, so a job at rest costs few writes.
func (p *shortestFirst) measure(e *entry, r *role) {
	progress, mark := e.job.Status.Progress, e.next.Mark
	if progress == nil || progress.Time.Sub(e.waitingSince()) < p.opts.ResizeCost {
		return
	}
	if mark == nil || progress.Step < mark.Step {
		e.next.Mark = progress
		return
	}
	speed := status.Speed{Replicas: r.size(), Steps: progress.Step - mark.Step, Seconds: int64(progress.Time.Sub(mark.Time.Time).Seconds())}
	at, known := slices.BinarySearchFunc(e.next.Speeds, speed, func(a, b status.Speed) int { return cmp.Compare(a.Replicas, b.Replicas) })
	if speed.Steps == 0 || speed.Seconds < int64(measureFor.Seconds()) || (known && speed.Seconds < 2*e.next.Speeds[at].Seconds) {
		return
	}
	speeds := slices.Clone(e.next.Speeds)
	if known {
		speeds[at] = speed
	} else {
		speeds = slices.Insert(speeds, at, speed)
	}
	if len(speeds) > maxSpeeds {
		shortest := slices.MinFunc(speeds, func(a, b status.Speed) int { return cmp.Compare(a.Seconds, b.Seconds) })
		speeds = slices.DeleteFunc(speeds, func(s status.Speed) bool { return s == shortest })
	}
	e.next.Speeds = speeds
}

// speedAt is the job's speed with its roles at some sizes. It is 1 at those that it asks for.
func (e *entry) speedAt(size func(*role) int32) float64 {
	speed := 1.0
	for i := range e.roles {
		if r := &e.roles[i]; r.isElastic() {
			speed *= e.curves[i].speed(max(size(r), 1))
		}
	}
	return speed
}
