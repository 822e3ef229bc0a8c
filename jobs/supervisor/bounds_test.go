package supervisor_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// postSigned reports as a supervisor of format 2 does.
func postSigned(hub *supervisor.Hub, to supervisor.Job, key []byte, report protocol.Report) *httptest.ResponseRecorder {
	body := encoded(report)
	request := httptest.NewRequest(http.MethodPost, protocol.Path+to.Secret.String(), bytes.NewReader(body))
	request.Header.Set(protocol.SignatureHeader, protocol.Signature(key, body))
	answer := httptest.NewRecorder()
	hub.ServeHTTP(answer, request)
	return answer
}

func TestAnOldSupervisorIsAnsweredAndItsOutputDropped(t *testing.T) {
	hub, job := supervisor.NewHub(nil), jobOf(t, "j")
	hub.Direct(job)
	key := job.Key[protocol.KeyFile]
	crash := protocol.Report{Child: "j", Pod: "p", Sequence: 1, State: protocol.Failed, Code: 1, StartAge: time.Second, Message: "TOKEN=secret"}
	if code := postSigned(hub, job, []byte("another key"), crash).Code; code == http.StatusOK {
		t.Error("a report with another key was accepted")
	}
	answer := postSigned(hub, job, key, crash)
	if answer.Body.String() != `{"attempt":0,"start":true}` || answer.Header().Get(protocol.SignatureHeader) != protocol.Signature(key, answer.Body.Bytes()) {
		t.Errorf("got %v %s", answer.Header(), answer.Body)
	}
	if result := hub.Direct(job)[0].Result; result == nil || result.Message != "" {
		t.Errorf("got %+v", result)
	}
}

func TestAJobIsHeardForNoMorePodsThanItHas(t *testing.T) {
	hub, job := supervisor.NewHub(nil), jobOf(t, "j")
	batch := job.Children[0].Object.(*batchv1.Job)
	batch.Spec.Completions = ptr.To[int32](100_000)
	batch.Status.Active = 1000
	var accepted int
	for index := range int32(3000) {
		if index%1000 == 0 {
			hub.Direct(job)
		}
		report := protocol.Report{Child: "j", Pod: fmt.Sprint(index), Index: index, State: protocol.Running}
		if postSigned(hub, job, job.Key[protocol.KeyFile], report).Code == http.StatusOK {
			accepted++
		}
	}
	if accepted != 1000+1024 {
		t.Errorf("%d were accepted", accepted)
	}
	padded := protocol.Report{Child: "j", Pod: "0", Sequence: 1, State: protocol.Running, Node: strings.Repeat("n", 30_000)}
	if postSigned(hub, job, job.Key[protocol.KeyFile], padded).Code == http.StatusOK {
		t.Error("a padded report was accepted")
	}
}
