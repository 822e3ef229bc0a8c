//go:build load

package loadtest

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	"github.com/jobkit/jobkit/jobs/jobstest"
)

// arrivals has each object of one kind that has been created, in order.
type arrivals chan metav1.Object

// mostArrivals is more than any benchmark makes.
const mostArrivals = 100_000

// watch follows pods, or with batch set, batch Jobs.
func (b *bench) watch(batch bool, handle func(metav1.Object)) {
	factory := informers.NewSharedInformerFactory(b.typed, 0)
	informer := factory.Core().V1().Pods().Informer
	if batch {
		informer = factory.Batch().V1().Jobs().Informer
	}
	_, err := informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { handle(object.(metav1.Object)) },
		// After a break in the watch, a replaced object comes as an update.
		UpdateFunc: func(old, object any) {
			if next := object.(metav1.Object); old.(metav1.Object).GetUID() != next.GetUID() {
				handle(next)
			}
		},
	})
	must(b, err)
	factory.Start(b.Context().Done())
	factory.WaitForCacheSync(b.Context().Done())
	b.Cleanup(factory.Shutdown)
}

func (b *bench) watchJobs() arrivals {
	created := make(arrivals, mostArrivals)
	b.watch(true, func(job metav1.Object) { created <- job })
	return created
}

func (b *bench) watchPods() arrivals {
	created := make(arrivals, mostArrivals)
	b.watch(false, func(pod metav1.Object) { created <- pod })
	return created
}

// await returns the next n arrivals.
func (b *bench) await(created arrivals, n int) []metav1.Object {
	objects := make([]metav1.Object, 0, n)
	for len(objects) < n {
		select {
		case object := <-created:
			objects = append(objects, object)
		case <-time.After(3 * time.Minute):
			b.Fatalf("%d of %d objects have come, and no other for three minutes", len(objects), n)
		}
	}
	return objects
}

// runKubelets makes each new pod ready at once. The group is done whenever all that have come are.
func (b *bench) runKubelets() (created arrivals, started *sync.WaitGroup) {
	created = make(arrivals, mostArrivals)
	pending := make(arrivals, mostArrivals)
	started = &sync.WaitGroup{}
	b.watch(false, func(pod metav1.Object) {
		started.Add(1)
		pending <- pod
		created <- pod
	})
	for range clients / 2 {
		go func() {
			for {
				select {
				case pod := <-pending:
					b.makeReady(b.Context(), pod)
					started.Done()
				case <-b.Context().Done():
					return
				}
			}
		}()
	}
	return created, started
}

func (b *bench) makeReady(ctx context.Context, object metav1.Object) {
	pod := jobstest.PodBuilder{Pod: object.(*corev1.Pod).DeepCopy()}.Ready().Pod
	pod.ResourceVersion = ""
	if _, err := b.typed.CoreV1().Pods(namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err != nil && ctx.Err() == nil {
		b.Error(err)
	}
}
