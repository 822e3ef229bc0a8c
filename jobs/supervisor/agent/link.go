//go:build linux

package agent

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

const (
	// dialLimit is short, because the operator's last address may have gone with its node.
	dialLimit = 3 * time.Second
	// longestRetry bounds the wait after a call that has failed, and quietFailures is how many go unmentioned.
	longestRetry  = 2 * time.Second
	quietFailures = 10
)

// A link keeps one report at a time with the operator, which answers when it has a new order.
type link struct {
	config protocol.Config
	key    []byte
	// sender has the fields that say who reports, and the last sequence number.
	sender  protocol.Report
	answers chan answer

	// posted is the last report. Cancel is nil once that has had its answer.
	posted   protocol.Report
	cancel   context.CancelFunc
	failures int
	retryAt  time.Time
}

type answer struct {
	sequence int64
	order    protocol.Order
	err      error
}

func newLink(config protocol.Config) (*link, error) {
	key, err := os.ReadFile(filepath.Join(config.OrdersFolder, protocol.KeyFile))
	if err != nil {
		return nil, fmt.Errorf("reading the job's key: %w", err)
	}
	index, _ := strconv.ParseInt(os.Getenv(protocol.IndexVariable), 10, 32) // only a batch Job's pod has one
	sender := protocol.Report{
		Child: os.Getenv(protocol.ChildVariable),
		Pod:   os.Getenv(protocol.PodVariable),
		Node:  os.Getenv(protocol.NodeVariable),
		Index: int32(index),
		Born:  time.Now().UnixNano(),
	}
	return &link{config: config, key: key, sender: sender, answers: make(chan answer)}, nil
}

// keepPosted sends a report if none is awaiting its answer, or if that one is out of date.
func (l *link) keepPosted(report protocol.Report) {
	changed := report.IsNews(l.posted) || report.Worked != l.posted.Worked || len(report.Ranks) != len(l.posted.Ranks) || !sameEnd(report.End, l.posted.End)
	changed = changed || !slices.Equal(report.Recipes, l.posted.Recipes)
	if !changed && (l.cancel != nil || time.Now().Before(l.retryAt)) {
		return
	}
	if l.cancel != nil {
		l.cancel()
	}
	l.posted = l.addressed(report, l.config.Interval)
	// An order that cannot be carried out yet would otherwise be fetched without end.
	l.retryAt = time.Now().Add(fileCheck / 2)
	ctx, cancel := context.WithCancel(context.Background())
	l.cancel = cancel
	go func(report protocol.Report) {
		order, err := l.post(ctx, report)
		select {
		case l.answers <- answer{report.Sequence, order, err}:
		case <-ctx.Done():
		}
	}(l.posted)
}

func sameEnd(a, b *protocol.End) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Code == b.Code && a.Symptom == b.Symptom
}

func (l *link) addressed(report protocol.Report, patience time.Duration) protocol.Report {
	l.sender.Sequence++
	report.Child = l.sender.Child
	report.Pod = l.sender.Pod
	report.Node = l.sender.Node
	report.Index = l.sender.Index
	report.Born = l.sender.Born
	report.Sequence = l.sender.Sequence
	report.Patience = patience
	return report
}

// take reports whether an answer has an order.
func (l *link) take(a answer) bool {
	if a.sequence != l.posted.Sequence {
		return a.err == nil
	}
	l.cancel()
	l.cancel = nil
	if a.err == nil {
		l.failures = 0
		return true
	}
	if l.failures++; l.failures == quietFailures {
		say("the operator does not answer, and the command runs on: %v", a.err)
	}
	l.retryAt = time.Now().Add(min(time.Duration(l.failures)*fileCheck/2, longestRetry))
	return false
}

// sayLast makes one try to tell the operator why the container exits.
func (l *link) sayLast(report protocol.Report) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, _ = l.post(ctx, l.addressed(report, 0)) // the pod's status tells the rest
}

// post uses a connection of its own. An http.Client would bring in TLS and HTTP/2, and their memory.
func (l *link) post(ctx context.Context, report protocol.Report) (order protocol.Order, err error) {
	encoded, _ := json.Marshal(report) // it has only plain fields
	sealed := protocol.SealReport(l.key, encoded)
	ctx, cancel := context.WithTimeout(ctx, report.Patience+2*dialLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.config.URL, bytes.NewReader(sealed))
	if err != nil {
		return order, err
	}
	request.Close = true
	address := request.URL.Host
	if request.URL.Port() == "" {
		address += ":80"
	}
	connection, err := (&net.Dialer{Timeout: dialLimit}).DialContext(ctx, "tcp", address)
	if err != nil {
		return order, err
	}
	context.AfterFunc(ctx, func() { _ = connection.Close() })
	if err := request.Write(connection); err != nil {
		return order, err
	}
	response, err := http.ReadResponse(bufio.NewReader(connection), request)
	if err != nil {
		return order, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, protocol.MaxBody))
	switch {
	case err != nil:
		return order, err
	case response.StatusCode != http.StatusOK:
		return order, fmt.Errorf("%s says %s", address, response.Status)
	}
	if body, err = protocol.OpenOrder(l.key, sealed, body); err != nil {
		return order, errors.New("the answer is not to this report, or not sealed with the job's key")
	}
	err = json.Unmarshal(body, &order)
	return order, err
}
