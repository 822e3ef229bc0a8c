package supervisor_test

import (
	"bufio"
	"fmt"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// serve returns the address of a hub that knows the job.
func serve(tb testing.TB, job supervisor.Job) string {
	tb.Helper()
	hub := supervisor.NewHub(nil)
	hub.Direct(job)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	go func() { _ = hub.Serve(tb.Context(), listener) }()
	return listener.Addr().String()
}

// begin sends a request's head, and all of its body but for some last bytes.
func begin(tb testing.TB, address string, job supervisor.Job, body []byte, withheld int) net.Conn {
	tb.Helper()
	connection, err := net.Dial("tcp", address)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = connection.Close() })
	_, _ = fmt.Fprintf(connection, "POST %s%s HTTP/1.1\r\nHost: hub\r\nContent-Length: %d\r\n\r\n%s", protocol.Path, job.Secret, len(body), body[:len(body)-withheld])
	return connection
}

func sealed(job supervisor.Job, index int32, sequence int64, patience time.Duration) []byte {
	report := protocol.Report{Child: "j", Pod: fmt.Sprint(index), Index: index, Sequence: sequence, State: protocol.Running, Patience: patience}
	return protocol.SealReport(job.Key[protocol.KeyFile], encoded(report))
}

func isAnswered(connection net.Conn) bool {
	line, _ := bufio.NewReader(connection).ReadString('\n')
	return strings.Contains(line, "200 OK")
}

func TestStrangersMakeRoomForSupervisors(t *testing.T) {
	job := jobOf(t, "j")
	address := serve(t, job)
	waiting := begin(t, address, job, sealed(job, 0, 1, time.Minute), 0)
	late := sealed(job, 1, 1, 0)
	oldest := begin(t, address, job, late, 1)
	for range 600 {
		begin(t, address, job, make([]byte, 100), 1)
	}

	if !isAnswered(begin(t, address, job, sealed(job, 0, 2, 0), 0)) {
		t.Error("a supervisor is shut out")
	}
	if !isAnswered(waiting) {
		t.Error("a supervisor that was waiting has lost its connection")
	}
	_, _ = oldest.Write(late[len(late)-1:])
	if isAnswered(oldest) {
		t.Error("the oldest stranger has kept its connection")
	}
}

func TestAnOrderIsNoReport(t *testing.T) {
	job := jobOf(t, "j")
	report := encoded(protocol.Report{Child: "j", State: protocol.Running})
	if isAnswered(begin(t, serve(t, job), job, protocol.SealOrder(job.Key[protocol.KeyFile], nil, report), 0)) {
		t.Error("it was accepted")
	}
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse+stats.StackInuse) / (1 << 20)
}

// BenchmarkUnfinishedRequests gives the most memory that 5,000 of them hold at once.
func BenchmarkUnfinishedRequests(b *testing.B) {
	for b.Loop() {
		job := jobOf(b, "j")
		address, before, most := serve(b, job), heapInUse(), 0.0
		for i := range 5000 {
			begin(b, address, job, make([]byte, protocol.MaxBody), 1)
			if i%250 == 249 {
				most = max(most, heapInUse()-before)
			}
		}
		b.ReportMetric(most, "MiB")
	}
}

// BenchmarkForgedReports gives the memory that one pod holds by reporting a failure for each index of a large Job.
func BenchmarkForgedReports(b *testing.B) {
	for b.Loop() {
		hub, job := supervisor.NewHub(nil), jobOf(b, "j")
		job.Children[0].Object.(*batchv1.Job).Spec.Completions = ptr.To[int32](100_000)
		hub.Direct(job)
		before := heapInUse()
		for index := range int32(100_000) {
			report := protocol.Report{Child: "j", Index: index, State: protocol.Failed, Code: 1, Message: strings.Repeat("x", protocol.MaxMessage)}
			post(hub, job, job.Key[protocol.KeyFile], encoded(report))
		}
		b.ReportMetric(heapInUse()-before, "MiB")
		runtime.KeepAlive(hub)
	}
}
