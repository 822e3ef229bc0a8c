package driver

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
)

// Without that, all the jobs or pods of a cluster would be in memory at once, whole.
func TestACacheThatTrimsIsFilledAPageAtATime(t *testing.T) {
	const count = pageSize * 3 / 2
	cluster := testcluster.Start(t, "")
	namespace := cluster.Namespace(t)
	for i := range count {
		object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("c", i)}}
		testcluster.Must(t, cluster.Create(t.Context(), object))
	}
	direct, err := client.NewWithWatch(cluster.Config, client.Options{})
	testcluster.Must(t, err)
	var trimmed, listed atomic.Int64
	checked := interceptor.NewClient(direct, interceptor.Funcs{
		List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, opts ...client.ListOption) error {
			err := c.List(ctx, list, opts...)
			if whole := listed.Add(int64(meta.LenList(list))) - trimmed.Load(); whole > pageSize {
				t.Errorf("%d objects are held whole", whole)
			}
			return err
		},
	})
	w := &watches{api: &api{WithWatch: checked}, namespace: namespace, trim: func(object jobs.Object) jobs.Object {
		trimmed.Add(1)
		return &metav1.PartialObjectMetadata{ObjectMeta: identityOf(object)}
	}}
	w.begin(t.Context(), func(string, jobs.Object, bool) {})
	all, err := everything[*metav1.PartialObjectMetadata](t.Context(), w, corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	if err != nil || len(all) != count {
		t.Errorf("the cache has %d objects, and the error is %v", len(all), err)
	}
}
