package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/status"
)

var must, eventually = testcluster.Must, testcluster.Eventually

const devicesYAML = `{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {}}
---
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: other}, spec: {}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: gpus}, spec: {
  driver: gpu.example.com, nodeName: a, pool: {name: a, generation: 1, resourceSliceCount: 1}, devices: [{name: gpu-0}, {name: gpu-1}]}}`

// TestOnARealControlPlane has the real scheduler allocate the devices.
func TestOnARealControlPlane(t *testing.T) {
	var untracked atomic.Int32
	tracker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if untracked.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer tracker.Close()
	c := testcluster.Start(t, "crd", addToScheme)
	c.RunControllers(t)
	c.RunScheduler(t)
	c.Manage(t, func(mgr ctrl.Manager) error { return driver.Register(mgr, configFor(tracker.URL)) })
	c.CreateYAML(t, "", devicesYAML)
	must(t, c.Create(t.Context(), fixture.Node("a")))

	e, shared := experiment(), sharedRuntime("gpu")
	e.Namespace, e.Name = c.Namespace(t), "j"
	c.CreateYAML(t, "", fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {
  capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], hostPath: {path: /disk}, claimRef: {namespace: %s, name: checkpoints-j}}}`, e.Namespace))
	var finish atomic.Bool
	c.RunKubelet(t, e.Namespace, testcluster.Kubelet{Bound: true, Exit: func(pod *corev1.Pod, _ map[string]*corev1.Pod) *int32 {
		if finish.Load() && strings.Contains(pod.Name, "trainer") {
			return ptr.To[int32](0)
		}
		return nil
	}})
	get := func(name string, object client.Object) error {
		return c.Get(t.Context(), client.ObjectKey{Namespace: e.Namespace, Name: name}, object)
	}
	await := func(what string, reached func() bool) {
		t.Helper()
		eventually(t, func() error {
			if err := client.IgnoreNotFound(get("j", e)); err != nil || reached() {
				return err
			}
			return fmt.Errorf("want %s, got %+v", what, e.Status)
		})
	}
	allocated := func() (n int) {
		var claims resourcev1.ResourceClaimList
		must(t, c.List(t.Context(), &claims))
		for _, claim := range claims.Items {
			if claim.Status.Allocation != nil {
				n++
			}
		}
		return n
	}

	must(t, c.Create(t.Context(), e))
	await("a wait for the runtime", func() bool { return e.Status.Condition(status.Stalled).Reason == status.ReasonUnresolved })
	must(t, c.Create(t.Context(), shared))
	await("two devices in use", func() bool { return e.Status.Is(status.Running) && allocated() == 2 })

	template := &resourcev1.ResourceClaimTemplate{}
	must(t, get("j-device", template))
	shared.DeviceClass = "other"
	must(t, c.Update(t.Context(), shared))
	await("another device class", func() bool {
		return get("j-device", template) == nil && template.Spec.Spec.Devices.Requests[0].Exactly.DeviceClassName == "other"
	})

	must(t, c.Patch(t.Context(), c.Pods(t, e.Namespace)["j-trainer-0"], client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"`+stepKey+`":"7"}}}`))))
	await("step 7", func() bool { return e.Status.Step == 7 })
	finish.Store(true)
	await("no device in use", func() bool { return e.Status.Is(status.Succeeded) && allocated() == 0 })

	must(t, c.Delete(t.Context(), e))
	await("nothing left", func() bool {
		return apierrors.IsNotFound(get("j", e)) && apierrors.IsNotFound(get("j-device", template))
	})
	claim := &corev1.PersistentVolumeClaim{}
	if err := get("checkpoints-j", claim); err != nil || claim.DeletionTimestamp != nil || untracked.Load() < 2 {
		t.Errorf("after %d calls of the tracker, the claim is %+v: %v", untracked.Load(), claim.ObjectMeta, err)
	}
}
