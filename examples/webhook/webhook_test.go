package webhook

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
)

func job(role, pool string) runtime.RawExtension {
	replicas := jobstest.Replicas(1, "")
	replicas.Template.Spec.NodeSelector = map[string]string{"pool": pool}
	return runtime.RawExtension{Object: &v1.PyTorchJob{
		TypeMeta: metav1.TypeMeta{APIVersion: "kubeflow.org/v1", Kind: "PyTorchJob"}, ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "j"},
		Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{role: replicas}},
	}}
}

func TestReviews(t *testing.T) {
	scheme := runtime.NewScheme()
	v1.AddToScheme(scheme)
	// The manager is never started, so it neither listens nor calls out.
	mgr, err := ctrl.NewManager(&rest.Config{}, ctrl.Options{Scheme: scheme, Metrics: server.Options{BindAddress: "0"}})
	if err != nil || Register(mgr) != nil {
		t.Fatal(err)
	}
	for want, request := range map[string]admissionv1.AdmissionRequest{
		`"allowed":true`:              {Operation: admissionv1.Create, Object: job("Worker", "a")},
		"pytorchReplicaSpecs[Helper]": {Operation: admissionv1.Create, Object: job("Helper", "a")},
		"only while the job is":       {Operation: admissionv1.Update, OldObject: job("Worker", "a"), Object: job("Worker", "b")},
	} {
		body, _ := json.Marshal(admissionv1.AdmissionReview{Request: &request})
		post, response := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/validate-kubeflow-org-v1-pytorchjob", bytes.NewReader(body)), httptest.NewRecorder()
		post.Header.Set("Content-Type", "application/json")
		if mgr.GetWebhookServer().WebhookMux().ServeHTTP(response, post); !strings.Contains(response.Body.String(), want) {
			t.Errorf("want %q, got %s", want, response.Body)
		}
	}
}
