package driver

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/rest"
)

const (
	// maxConnections is how many connections one driver's writes may use.
	maxConnections = 8
	// callsPerConnection is how many calls each connection must have open before another is made.
	callsPerConnection = 8
	// maxTurns bounds the writes that all of a driver's jobs have open. Hundreds at once are no
	// faster, and starve the watches of every client of the API server.
	maxTurns = maxConnections * callsPerConnection
	// longestTurn is how long a write counts toward that bound, so that one tenant's slow webhook does not stop the others.
	longestTurn = 250 * time.Millisecond
)

// connections send writes apart from reads, and spread a burst of them over several connections.
//
// A busy API server sends the answers of one HTTP/2 connection in turn. More open calls on it are no
// faster, and a watch that shares it falls so far behind that the server ends it.
type connections struct {
	config *rest.Config
	reads  http.RoundTripper
	turns  *semaphore.Weighted

	mu sync.Mutex
	// writes are those of the connections made that have ended their first call.
	writes []*connection
	made   int
}

type connection struct {
	transport http.RoundTripper
	open      int
	isNew     bool
}

// withWriteConnections returns a client that reads through shared, and writes through connections of its own.
func withWriteConnections(shared *http.Client, config *rest.Config) *http.Client {
	config = rest.CopyConfig(config)
	config.UserAgent = cmp.Or(config.UserAgent, rest.DefaultKubernetesUserAgent())
	// client-go shares one transport among equal configs, unless they say how to dial.
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: 30 * time.Second}).DialContext
	}
	client := *shared
	client.Transport = &connections{config: config, reads: cmp.Or(shared.Transport, http.DefaultTransport), turns: semaphore.NewWeighted(maxTurns)}
	return &client
}

func (c *connections) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return c.reads.RoundTrip(request)
	}
	if err := c.turns.Acquire(request.Context(), 1); err != nil {
		return nil, err
	}
	endTurn := sync.OnceFunc(func() { c.turns.Release(1) })
	defer endTurn()
	defer time.AfterFunc(longestTurn, endTurn).Stop()

	chosen, err := c.take()
	if err != nil {
		return nil, err
	}
	defer c.release(chosen)
	return chosen.transport.RoundTrip(request)
}

// take opens a call on the connection that has the fewest, or on a new one.
func (c *connections) take() (*connection, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	chosen := &connection{transport: c.reads}
	if len(c.writes) > 0 {
		chosen = slices.MinFunc(c.writes, func(a, b *connection) int { return cmp.Compare(a.open, b.open) })
	}
	if c.made < maxConnections && (len(c.writes) == 0 || chosen.open >= callsPerConnection) {
		transport, err := rest.TransportFor(c.config)
		if err != nil {
			return nil, fmt.Errorf("making a connection to the API server: %w", err)
		}
		c.made++
		chosen = &connection{transport: transport, isNew: true}
	}
	chosen.open++
	return chosen, nil
}

// release lets other calls use a new connection only once its first has ended. Until then each would dial again.
func (c *connections) release(used *connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	used.open--
	if used.isNew {
		used.isNew = false
		c.writes = append(c.writes, used)
	}
}
