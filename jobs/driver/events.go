package driver

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

func (s *store[T]) Emit(event jobs.Event) {
	kind := corev1.EventTypeNormal
	if event.Warning {
		kind = corev1.EventTypeWarning
	}
	if source := s.job.Dialect.EventSource; source != "" {
		s.coreRecorder(source).Event(referenceTo(s.job.Owner.Namespace, s.job.Owner.Reference()), kind, event.Reason, event.Message)
	} else {
		s.recorder.Eventf(s.object, nil, kind, event.Reason, "Reconcile", "%s", event.Message)
	}
	// Whoever has made a job through another object, such as a TrainJob, looks at that one.
	if parent := metav1.GetControllerOfNoCopy(s.object); parent != nil && event.Warning {
		s.recorder.Eventf(referenceTo(s.job.Owner.Namespace, *parent), s.object, kind, event.Reason, "Reconcile", "%s", event.Message)
	}
}

func (s *store[T]) Entered(state status.State) {
	s.report(Transition{Owner: s.job.Owner, State: state})
}

// coreRecorder writes events through the core API, with a source.
func (d *Driver[T]) coreRecorder(source string) record.EventRecorder {
	return d.manager.GetEventRecorderFor(source) //nolint:staticcheck // the newer API cannot set an event's source
}

func referenceTo(namespace string, owner metav1.OwnerReference) *corev1.ObjectReference {
	return &corev1.ObjectReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: namespace, Name: owner.Name, UID: owner.UID}
}
