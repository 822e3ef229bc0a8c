//go:build linux

package agent_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/supervisor"
)

func hasFailed(p *supervisor.Process) bool { return p.Result != nil }

// A tap keeps all that crosses the network.
type tap struct {
	mu    sync.Mutex
	bytes []byte
}

func (tap *tap) between(hub http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		tap.mu.Lock()
		tap.bytes = append(tap.bytes, body...)
		tap.mu.Unlock()
		request.Body = io.NopCloser(bytes.NewReader(body))
		hub.ServeHTTP(w, request)
	})
}

func TestOutputLeavesThePodOnlyIfTheTemplateAsks(t *testing.T) {
	for policy, shown := range map[corev1.TerminationMessagePolicy]bool{corev1.TerminationMessageReadFile: false, corev1.TerminationMessageFallbackToLogsOnError: true} {
		t.Run(string(policy), func(t *testing.T) {
			var network tap
			vary := variation{network: network.between, pod: func(pod *corev1.PodSpec) { pod.Containers[0].TerminationMessagePolicy = policy }}
			c := startIn(t, vary, supervisor.Setup{Hold: true}, "sh", "-c", "echo TOKEN=secret; exit 1")
			result := c.until("failed", hasFailed).Result
			if strings.Contains(result.Describe("it")+c.file("message"), "secret") != shown {
				t.Errorf("got %+v", result)
			}
			network.mu.Lock()
			defer network.mu.Unlock()
			if bytes.Contains(network.bytes, []byte("secret")) {
				t.Error("the output has crossed the network in clear")
			}
		})
	}
}

func TestAnOrderIsOfUseOnlyAsTheAnswerToItsReport(t *testing.T) {
	var answers atomic.Int32
	var first *httptest.ResponseRecorder
	var once sync.Once
	ordered := make(chan struct{})
	// It answers with an order that the hub has truly given, but to another request.
	replaying := func(hub http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			<-ordered
			recorded := false
			once.Do(func() {
				first = httptest.NewRecorder()
				hub.ServeHTTP(first, request)
				recorded = true
			})
			if recorded {
				http.NotFound(w, request)
				return
			}
			maps.Copy(w.Header(), first.Header())
			_, _ = w.Write(first.Body.Bytes())
			answers.Add(1)
		})
	}
	c := startIn(t, variation{network: replaying}, supervisor.Setup{Hold: true, Deadline: time.Second}, "sh", "-c", "echo ready; exec sleep 600")
	c.untilPrints("ready")
	c.order(supervisor.Order{Attempt: 1})
	close(ordered)
	c.until("was answered thrice", func(*supervisor.Process) bool { return answers.Load() > 3 })
	if strings.Contains(c.file("log"), "stopping") {
		t.Error("it has obeyed")
	}
}

func TestOnlyAnAttemptThatGetsFurtherHasWorked(t *testing.T) {
	const slowly = `for i in 1 2 3 4 5 6; do echo "$(date +%T.%N) batch $((first + i)) loss 0.$RANDOM"; sleep 1; done; exit 1`
	for name, c := range map[string]struct {
		pattern, script string
		worked          bool
	}{
		"the same step":              {`step (?P<step>\d+)`, `echo step 120; exit 1`, false},
		"a further step":             {`step (?P<step>\d+)`, `echo step 12$JOB_ATTEMPT; exit 1`, true},
		"the same matching line":     {`epoch`, `echo epoch 3; exit 1`, false},
		"a new matching line":        {`epoch`, `echo epoch $JOB_ATTEMPT; exit 1`, true},
		"the same output, but later": {"", `first=0; ` + slowly, false},
		"new output for a while":     {"", `first=${JOB_ATTEMPT}0; ` + slowly, true},
		"a greeting and last words":  {"", `echo pid $BASHPID; sleep 1; echo pid $BASHPID loads; sleep 1; echo pid $BASHPID fails; exit 1`, false},
	} {
		t.Run(name, func(t *testing.T) {
			running := start(t, supervisor.Setup{Hold: true, Pattern: c.pattern}, "bash", "-c", c.script)
			running.until("failed", hasFailed)
			running.order(supervisor.Order{Attempt: 1, Start: true})
			if p := running.until("failed again", hasFailed); p.Worked != c.worked {
				t.Errorf("Worked is %v", p.Worked)
			}
		})
	}
}
