//go:build linux

package agent

import "sync"

const (
	// tailSize is as much output as a failure quotes.
	tailSize = 2048
	// keptOutput holds a launcher's summary of many ranks, and what came before it.
	keptOutput = 32 << 10
)

// A tail keeps the end of both streams of output. It is safe for concurrent use.
type tail struct {
	mu   sync.Mutex
	kept []byte
	// written counts all bytes, and lastWrites has the sizes of the last two writes.
	written    int64
	lastWrites [2]int
}

func (t *tail) add(chunk []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()

	if len(t.kept)+len(chunk) > 2*keptOutput {
		t.kept = t.kept[:copy(t.kept, t.kept[max(len(t.kept)-keptOutput, 0):])]
	}
	t.kept = append(t.kept, chunk...)
	t.written += int64(len(chunk))
	t.lastWrites = [2]int{t.lastWrites[1], len(chunk)}
}

// last returns the last bytes.
func (t *tail) last(most int) string {
	t.mu.Lock()
	defer t.mu.Unlock()

	return string(t.kept[max(len(t.kept)-most, 0):])
}

// mark returns the offset of the last words of a process that has just exited. On a busy node, the
// latest read of each stream may hold those words together with much that came after them.
func (t *tail) mark() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()

	return t.written - int64(t.lastWrites[0]+t.lastWrites[1]) - tailSize
}

// since returns what is kept of the output from an offset on.
func (t *tail) since(offset int64) string {
	t.mu.Lock()
	defer t.mu.Unlock()

	return string(t.kept[max(int64(len(t.kept))-(t.written-offset), 0):])
}
