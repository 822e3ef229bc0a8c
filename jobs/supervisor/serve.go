package supervisor

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/internal/protocol"
)

// longestWait bounds how long an answer waits for a new order.
const longestWait = 30 * time.Second

// ServeHTTP takes one report. The answer waits for up to 30 seconds for an order that is news,
// so give the server no shorter write timeout. A report that was not made with its job's key
// changes nothing, and gets the answer that an unknown job does. [Hub.Serve] also bounds what
// strangers' connections can cost.
func (h *Hub) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	path, isReport := strings.CutPrefix(request.URL.Path, protocol.Path)
	namespace, secret, _ := strings.Cut(path, "/")
	id := types.NamespacedName{Namespace: namespace, Name: secret}
	key := h.keyOf(id)
	if !isReport || request.Method != http.MethodPost || key == nil || request.ContentLength > protocol.MaxBody {
		http.NotFound(w, request)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, protocol.MaxBody))
	letter := envelope{key: key, body: body, signature: request.Header.Get(protocol.SignatureHeader)}
	content, genuine := letter.open()
	if err != nil || !genuine {
		http.NotFound(w, request)
		return
	}
	var report protocol.Report
	if err := json.Unmarshal(content, &report); err != nil {
		http.Error(w, "the report is not valid: "+err.Error(), http.StatusBadRequest)
		return
	}
	waiting := h.hear(id, report, letter.isSigned())
	if waiting == nil {
		http.NotFound(w, request)
		return
	}
	admit(request.Context())
	letter.answer(w, []byte(textOf(h.await(request.Context(), waiting, report))))
}

// An envelope is a report as it has come. Today's supervisors seal theirs. Those of format 2, which
// an upgrade leaves running, sign theirs.
type envelope struct {
	key, body []byte
	signature string
}

func (e envelope) isSigned() bool { return e.signature != "" }

func (e envelope) open() (content []byte, genuine bool) {
	if e.isSigned() {
		return e.body, hmac.Equal([]byte(protocol.Signature(e.key, e.body)), []byte(e.signature))
	}
	content, err := protocol.OpenReport(e.key, e.body)
	return content, err == nil
}

// answer sends an order in the form that the report had.
func (e envelope) answer(w http.ResponseWriter, order []byte) {
	if e.isSigned() {
		w.Header().Set(protocol.SignatureHeader, protocol.Signature(e.key, order))
	} else {
		order = protocol.SealOrder(e.key, e.body, order)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(order) // a supervisor that has hung up asks again
}

// A waiter is an accepted report that has yet to be answered. It is to be answered when either channel is closed.
type waiter struct {
	job               *job
	child             *child
	heard             *heard
	ordered, replaced <-chan struct{}
}

func (h *Hub) keyOf(id types.NamespacedName) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.jobs[id]; known != nil {
		return known.key
	}
	return nil
}

// hear returns nil if the report is not accepted.
func (h *Hub) hear(id types.NamespacedName, report protocol.Report, ofFormat2 bool) *waiter {
	var changed func()
	defer func() { // after the lock is given up
		if changed != nil {
			changed()
		}
	}()
	now := h.clock.Now()
	h.mu.Lock()
	defer h.mu.Unlock()
	known := h.jobs[id]
	if known == nil || known.children[types.UID(report.Child)] == nil {
		return nil
	}
	c := known.children[types.UID(report.Child)]
	if !c.isBatch {
		report.Index = 0
	}
	if ofFormat2 && !c.showsOutput {
		report.Message = "" // such a supervisor sends the program's output unasked
	}
	isFirst := c.isBatch && c.pods[report.Index] == nil
	if isFirst && known.room <= 0 {
		return nil
	}
	recipes := report.Recipes
	report.Recipes = nil
	accepted, news := c.hear(report, now)
	if !accepted {
		return nil
	}
	known.shareRecipes(c, recipes)
	if isFirst {
		known.room--
	}
	if news {
		changed = known.changed
	}
	if failed := c.pods[report.Index].failed; failed.After(known.called) {
		known.called = now
		for _, peer := range known.children {
			peer.call()
		}
	}
	return &waiter{job: known, child: c, heard: c.pods[report.Index], ordered: c.ordered, replaced: c.pods[report.Index].replaced}
}

// await returns a child's order once that is news, the waiter is woken, or the supervisor's patience is over.
func (h *Hub) await(request context.Context, w *waiter, report protocol.Report) protocol.Order {
	ctx, cancel := context.WithTimeout(request, min(report.Patience, longestWait))
	defer cancel()
	if !h.orderOf(w).IsNews(report) {
		select {
		case <-w.ordered:
		case <-w.replaced:
		case <-ctx.Done():
		}
	}
	if request.Err() != nil {
		h.noteHangUp(w)
	}
	return h.orderOf(w)
}

// noteHangUp is for a request that was given up. If the supervisor did that itself, its next report follows at once.
func (h *Hub) noteHangUp(w *waiter) {
	h.mu.Lock()
	defer h.mu.Unlock()

	w.heard.hungUp = true
}

func (h *Hub) orderOf(w *waiter) protocol.Order {
	h.mu.Lock()
	defer h.mu.Unlock()

	c := w.child
	order := onTheWire(c.order)
	order.StacksRequest = c.stacksRequest()
	if order.Start {
		order.Variables = c.variables
	} else if order.Standby {
		order.Recipes = w.job.recipes[c.template].texts
	}
	return order
}
