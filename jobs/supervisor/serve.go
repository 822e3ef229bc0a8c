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
// so give the server no shorter write timeout. A report that is not signed with its job's key
// changes nothing, and gets the answer that an unknown job does.
func (h *Hub) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	path, isReport := strings.CutPrefix(request.URL.Path, protocol.Path)
	namespace, secret, _ := strings.Cut(path, "/")
	id := types.NamespacedName{Namespace: namespace, Name: secret}
	key := h.keyOf(id)
	if !isReport || request.Method != http.MethodPost || key == nil {
		http.NotFound(w, request)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, protocol.MaxBody))
	if err != nil || !hmac.Equal([]byte(protocol.Signature(key, body)), []byte(request.Header.Get(protocol.SignatureHeader))) {
		http.NotFound(w, request)
		return
	}
	var report protocol.Report
	if err := json.Unmarshal(body, &report); err != nil {
		http.Error(w, "the report is not valid: "+err.Error(), http.StatusBadRequest)
		return
	}
	c, ordered := h.hear(id, report)
	if c == nil {
		http.NotFound(w, request)
		return
	}
	answer := []byte(h.await(request.Context(), c, ordered, report).text())
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set(protocol.SignatureHeader, protocol.Signature(key, answer))
	_, _ = w.Write(answer) // a supervisor that has hung up asks again
}

func (h *Hub) keyOf(id types.NamespacedName) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.jobs[id]; known != nil {
		return known.key
	}
	return nil
}

// hear returns the child that a report is from, or nil if the report is not accepted. The channel
// is closed when the report is to be answered.
func (h *Hub) hear(id types.NamespacedName, report protocol.Report) (*child, <-chan struct{}) {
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
		return nil, nil
	}
	c := known.children[types.UID(report.Child)]
	if !c.isBatch {
		report.Index = 0
	}
	accepted, news := c.hear(report, now)
	if !accepted {
		return nil, nil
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
	return c, c.ordered
}

// await returns a child's order once that is news, the channel is closed, or the supervisor's patience is over.
func (h *Hub) await(ctx context.Context, c *child, ordered <-chan struct{}, report protocol.Report) Order {
	ctx, cancel := context.WithTimeout(ctx, min(report.Patience, longestWait))
	defer cancel()
	if !protocol.Order(h.orderOf(c)).IsNews(report) {
		select {
		case <-ordered:
		case <-ctx.Done():
		}
	}
	return h.orderOf(c)
}

func (h *Hub) orderOf(c *child) Order {
	h.mu.Lock()
	defer h.mu.Unlock()
	return c.order
}
