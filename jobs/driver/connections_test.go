package driver

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/jobkit/jobkit/internal/rigs/testcluster"
)

func call(t *testing.T, client *http.Client, method, url string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Error(err)
		return
	}
	response, err := client.Do(request)
	if err == nil {
		err = response.Body.Close()
	}
	if err != nil {
		t.Error(err)
	}
}

func TestWritesGetMoreConnectionsOnlyInABurst(t *testing.T) {
	var mu sync.Mutex
	from := map[string]sets.Set[string]{http.MethodGet: {}, http.MethodPost: {}}
	var arrived sync.WaitGroup
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		mu.Lock()
		from[request.Method].Insert(request.RemoteAddr)
		mu.Unlock()
		if request.Method == http.MethodPost && (request.UserAgent() != rest.DefaultKubernetesUserAgent() || request.Header.Get("Authorization") != "Bearer token") {
			t.Errorf("a write has the headers %v", request.Header)
		}
		arrived.Done()
		arrived.Wait()
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	defer server.CloseClientConnections()
	config := &rest.Config{Host: server.URL, BearerToken: "token", TLSClientConfig: rest.TLSClientConfig{Insecure: true}}
	shared, err := rest.HTTPClientFor(config)
	testcluster.Must(t, err)
	client := withWriteConnections(shared, config)
	atOnce := func(method string, count int) {
		arrived.Add(count)
		var calls sync.WaitGroup
		for range count {
			calls.Go(func() { call(t, client, method, server.URL) })
		}
		calls.Wait()
	}

	atOnce(http.MethodGet, 1)
	atOnce(http.MethodPost, 1)
	atOnce(http.MethodPost, callsPerConnection)
	if got := from[http.MethodPost].Len(); got != 1 {
		t.Errorf("a small job's writes came over %d connections", got)
	}
	atOnce(http.MethodPost, maxTurns)
	atOnce(http.MethodPost, maxTurns)
	if writes := from[http.MethodPost]; writes.Len() != maxConnections || writes.Intersection(from[http.MethodGet]).Len() > 0 {
		t.Errorf("the calls came from %v", from)
	}
}

// A silentServer counts calls, and answers none until it is told to.
type silentServer struct {
	calls  chan struct{}
	answer chan struct{}
}

func (s silentServer) RoundTrip(*http.Request) (*http.Response, error) {
	s.calls <- struct{}{}
	<-s.answer
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestWritesTakeTurnsAndASlowOneGivesUpItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const writes = 3 * maxTurns
		server := silentServer{calls: make(chan struct{}, writes+1), answer: make(chan struct{})}
		defer close(server.answer)
		client := withWriteConnections(&http.Client{Transport: server}, &rest.Config{Transport: server})
		for range writes {
			go call(t, client, http.MethodPost, "http://server")
		}
		go call(t, client, http.MethodGet, "http://server")

		for turn := 1; turn <= 3; turn++ {
			synctest.Wait()
			if got, want := len(server.calls), turn*maxTurns+1; got != want {
				t.Errorf("%d calls are open in turn %d, want %d", got, turn, want)
			}
			time.Sleep(longestTurn)
		}
	})
}
