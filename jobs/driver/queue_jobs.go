package driver

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// A queuedKind is the jobs of a Driver of any type, as the queue sees them.
type queuedKind interface {
	listen(ctx context.Context, changed func(types.NamespacedName))
	// queued returns the jobs that bear on a decision. With live, none is older than the call.
	queued(ctx context.Context, live bool, opts queue.Options) ([]queuedJob, error)
}

type queuedJob struct {
	jobs.Job
	write func(context.Context, *status.Grant) error
}

// queuedJobs is a Driver's queuedKind. Only the queue's one worker calls queued, and writes.
type queuedJobs[T client.Object] struct {
	*jobCache
	driver *Driver[T]
	// versions has each job that bears on a decision, as it was last decoded or written.
	versions map[types.UID]decoded[T]
	// settled has the version at which each other job was found not to.
	settled map[types.UID]string
}

// queued leaves out a job that cannot be decoded or described, whose pods then count as anybody's.
func (k *queuedJobs[T]) queued(ctx context.Context, live bool, opts queue.Options) ([]queuedJob, error) {
	if live {
		if err := k.catchUp(ctx); err != nil {
			return nil, err
		}
	}
	all, err := k.list(ctx)
	if err != nil {
		return nil, err
	}
	var queued []queuedJob
	versions := make(map[types.UID]decoded[T], len(k.versions))
	for _, packed := range all {
		if k.settled[packed.UID] == packed.ResourceVersion {
			continue
		}
		version, err := k.newest(packed)
		if err != nil || len(version.mistakes) > 0 {
			continue
		}
		job, err := k.driver.describe(ctx, version.object)
		switch {
		case err != nil:
		case !job.Managed() || queue.Settled(job.Status, opts, time.Now()):
			k.settled[packed.UID] = packed.ResourceVersion
		case job.Unresolved == nil || job.Status.Finished():
			versions[packed.UID] = version
			queued = append(queued, queuedJob{job, k.writer(version, job.Status)})
		}
	}
	k.versions = versions
	k.forgetDeleted(all)
	return queued, nil
}

// newest spares a decoding, and a conflict while the cache is behind our own writes.
func (k *queuedJobs[T]) newest(packed *packedJob) (decoded[T], error) {
	own, known := k.versions[packed.UID]
	if !known || !isAtLeast(own.object.GetResourceVersion(), packed.ResourceVersion) {
		return k.driver.decode(packed)
	}
	if other, known := k.driver.latest.atLeast(own.object); known {
		return other, nil
	}
	return own, nil
}

func (k *queuedJobs[T]) writer(version decoded[T], stored status.Job) func(context.Context, *status.Grant) error {
	return func(ctx context.Context, grant *status.Grant) error {
		// A webhook that hangs on one tenant's jobs must not hold up the others for long.
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		next := stored
		next.Grant = grant
		return guard.Call(func() error {
			written, err := k.driver.writeStatus(ctx, version, version.object, next)
			if err == nil {
				k.versions[written.object.GetUID()] = written
			}
			return err
		})
	}
}

// forgetDeleted does its work only once there is enough of it, so that a decision need not pay for every settled job.
func (k *queuedJobs[T]) forgetDeleted(all []*packedJob) {
	if len(k.settled) <= 2*len(all) {
		return
	}
	kept := map[types.UID]string{}
	for _, packed := range all {
		if version, settled := k.settled[packed.UID]; settled {
			kept[packed.UID] = version
		}
	}
	k.settled = kept
}
