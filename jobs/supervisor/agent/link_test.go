//go:build linux

package agent

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

const linkKey = "the job's key"

func linkTo(t *testing.T, url string) *link {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, protocol.KeyFile), []byte(linkKey), 0o600); err != nil {
		t.Fatal(err)
	}
	l, err := newLink(protocol.Config{URL: url, OrdersFolder: folder, Interval: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// listeningOperator passes on each report, and answers it with an order for the next attempt.
func listeningOperator(t *testing.T) (url string, reports <-chan protocol.Report) {
	heard := make(chan protocol.Report, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sealed, _ := io.ReadAll(r.Body)
		opened, _ := protocol.OpenReport([]byte(linkKey), sealed)
		var report protocol.Report
		if err := json.Unmarshal(opened, &report); err != nil {
			t.Error(err)
		}
		heard <- report
		order, _ := json.Marshal(protocol.Order{Attempt: report.Attempt + 1})
		_, _ = w.Write(protocol.SealOrder([]byte(linkKey), sealed, order))
	}))
	t.Cleanup(server.Close)
	return server.URL, heard
}

func TestEveryReportSaysWhoSendsIt(t *testing.T) {
	t.Setenv(protocol.ChildVariable, "set-workers-0")
	t.Setenv(protocol.PodVariable, "pod-uid")
	t.Setenv(protocol.NodeVariable, "node-7")
	t.Setenv(protocol.IndexVariable, "3")
	url, reports := listeningOperator(t)
	l := linkTo(t, url)

	l.keepPosted(protocol.Report{Attempt: 4, State: protocol.Waiting})
	if a := <-l.answers; !l.take(a) || a.order.Attempt != 5 {
		t.Fatalf("the answer is %+v", a)
	}
	got := <-reports
	want := protocol.Report{
		Child: "set-workers-0", Pod: "pod-uid", Node: "node-7", Index: 3,
		Born: got.Born, Sequence: 1, Patience: time.Minute, Attempt: 4, State: protocol.Waiting,
	}
	if !reflect.DeepEqual(got, want) || got.Born == 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}

	l.sayLast(protocol.Report{Attempt: 4, State: protocol.Failed})
	want.Sequence = 2
	want.Patience = 0
	want.State = protocol.Failed
	if len(reports) != 1 {
		t.Fatal("the last report was not sent")
	}
	if got := <-reports; !reflect.DeepEqual(got, want) {
		t.Errorf("the last report is %+v, want %+v", got, want)
	}
}

func TestARefusalIsQuoted(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, err := linkTo(t, server.URL).post(t.Context(), protocol.Report{Patience: time.Minute})
	if err == nil || !strings.Contains(err.Error(), "says 404 Not Found") {
		t.Errorf("got %v", err)
	}
}

func TestALinkNeedsTheJobsKey(t *testing.T) {
	if _, err := newLink(protocol.Config{OrdersFolder: t.TempDir()}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

// noURL makes every call fail before it reaches the network.
const noURL = "://"

// untilNextReport runs on synctest's clock.
func untilNextReport(l *link) time.Duration {
	began := time.Now()
	last := l.posted.Sequence
	for {
		l.keepPosted(protocol.Report{})
		if l.posted.Sequence != last {
			return time.Since(began)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestFailedCallsBackOffUntilOneSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := linkTo(t, noURL)
		fail := func(want time.Duration) {
			t.Helper()
			if l.take(<-l.answers) {
				t.Fatal("a failed call gave an order")
			}
			if got := untilNextReport(l); got != want {
				t.Fatalf("the wait is %v, want %v", got, want)
			}
		}
		l.keepPosted(protocol.Report{})
		for failures := range 25 {
			fail(min(time.Duration(failures+1)*100*time.Millisecond, 2*time.Second))
		}

		l.take(answer{sequence: (<-l.answers).sequence})
		if got := untilNextReport(l); got != 100*time.Millisecond {
			t.Errorf("after an order, the wait is %v", got)
		}
		fail(100 * time.Millisecond)
		l.cancel()
	})
}

func TestOnlyNewsReplacesAReportThatAwaitsItsAnswer(t *testing.T) {
	for name, news := range map[string]protocol.Report{
		"state":   {State: protocol.Failed},
		"attempt": {Attempt: 1},
		"work":    {Worked: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l := linkTo(t, noURL)
				l.keepPosted(protocol.Report{})
				time.Sleep(time.Hour)
				l.keepPosted(protocol.Report{Step: 9})
				if l.posted.Sequence != 1 {
					t.Error("a report with no news was sent")
				}

				l.keepPosted(news)
				synctest.Wait()
				if a := <-l.answers; a.sequence != 2 {
					t.Errorf("the answer is to report %d, which is out of date", a.sequence)
				}
				if l.take(answer{sequence: 1, err: io.EOF}) || !l.take(answer{sequence: 1}) {
					t.Error("a late answer must count if it has an order, and only then")
				}
				if l.cancel == nil {
					t.Fatal("a late answer ended the wait for the latest")
				}
				l.cancel()
			})
		})
	}
}

func TestACallLeavesNoConnectionOpen(t *testing.T) {
	asked, closed := make(chan bool), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		asked <- r.Close
		<-r.Context().Done()
		close(closed)
	}))
	defer server.Close()
	l := linkTo(t, server.URL)
	l.keepPosted(protocol.Report{})
	if !<-asked {
		t.Error("the request asks to keep the connection")
	}
	l.take(answer{sequence: 1})
	<-closed
}

func TestAnOperatorThatIsGoneOrBreaksOffGivesAnError(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = w.Write([]byte("short"))
	}))
	l := linkTo(t, server.URL)
	if _, err := l.post(t.Context(), protocol.Report{}); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("with half an answer, got %v", err)
	}
	server.Close()
	if _, err := l.post(t.Context(), protocol.Report{}); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("with no listener, got %v", err)
	}
}

func TestAnOutageIsMentionedOnce(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = log

	l := linkTo(t, noURL)
	for failures := 1; failures <= 12; failures++ {
		l.cancel = func() {}
		l.take(answer{err: io.EOF})
		text, _ := os.ReadFile(log.Name())
		if got, want := strings.Count(string(text), "the operator does not answer"), failures/10; got != want {
			t.Fatalf("after %d failures, the log is %q", failures, text)
		}
	}
}
