//go:build linux

package agent

import (
	"bufio"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

//go:embed python/*.py
var hookFiles embed.FS

const (
	pathVariable = "PYTHONPATH"
	// The hook finds these three files beside itself.
	notesFile     = "notes"
	stacksFile    = "stacks"
	onlyEntryFile = "only-entry"
	// flushNote is the supervisor's own note, after which all earlier ones have been read.
	flushNote = "flush\x00"
)

// A pythonHook is the supervisor's end of the hook that each Python process loads. A nil one does nothing.
type pythonHook struct {
	folder  string
	notes   *os.File
	flushed chan struct{}
	// news is signalled after each note.
	news chan struct{}

	mu       sync.Mutex
	listener func(note)
	// waiters has the notes of the waiting interpreters, which outlast an attempt.
	waiters chan note
}

// installHook writes the hook into a folder, and begins to read its notes.
func installHook(parent string) (*pythonHook, error) {
	folder := filepath.Join(parent, "python")
	// The container may have run before.
	if err := os.RemoveAll(folder); err != nil {
		return nil, err
	}
	files, err := fs.Sub(hookFiles, "python")
	if err == nil {
		err = os.CopyFS(folder, files)
	}
	if err != nil {
		return nil, err
	}
	notes, stacks := filepath.Join(folder, notesFile), filepath.Join(folder, stacksFile)
	// The command may switch to another user.
	const mode = 0o666
	err = errors.Join(syscall.Mkfifo(notes, mode), os.Chmod(notes, mode), os.WriteFile(stacks, nil, mode), os.Chmod(stacks, mode))
	if os.Getenv(pathVariable) == "" {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, onlyEntryFile), nil, 0o600))
	}
	if err != nil {
		return nil, err
	}
	hook := &pythonHook{folder: folder, flushed: make(chan struct{}, 1), news: make(chan struct{}, 1), waiters: make(chan note, 64)}
	// With a writer of its own, the pipe never ends.
	if hook.notes, err = os.OpenFile(notes, os.O_RDWR, 0); err != nil { //nolint:gosec // it was just made
		return nil, err
	}
	go hook.read()
	return hook, nil
}

func (h *pythonHook) read() {
	const longestNote = 4096
	reader := bufio.NewReaderSize(h.notes, 2*longestNote)
	for {
		text, err := reader.ReadSlice(0)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil:
			return
		case string(text) == flushNote:
			signalOnce(h.flushed)
		default:
			h.pass(parseNote(string(text[:len(text)-1])))
		}
	}
}

func (h *pythonHook) pass(n note) {
	if n.kind == noteSaid || n.kind == noteReady || n.kind == noteStale {
		select {
		case h.waiters <- n:
		default:
		}
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.listener != nil {
		h.listener(n)
		signalOnce(h.news)
	}
}

func signalOnce(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

// listen has all further notes go to a function.
func (h *pythonHook) listen(listener func(note)) {
	if h == nil {
		return
	}
	h.flush()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listener = listener
}

// flush returns once the notes that have been written have been passed on.
func (h *pythonHook) flush() {
	if h == nil {
		return
	}
	const patience = time.Second
	_ = h.notes.SetWriteDeadline(time.Now().Add(patience)) // a pipe takes one
	if _, err := h.notes.WriteString(flushNote); err != nil {
		return
	}
	select {
	case <-h.flushed:
	case <-time.After(patience):
	}
}

// changes is signalled after each note.
func (h *pythonHook) changes() <-chan struct{} {
	if h == nil {
		return nil
	}
	return h.news
}

// withPath returns some variables with the hook's folder first in Python's path.
func (h *pythonHook) withPath(env []string) []string {
	if h == nil {
		return env
	}
	path := h.folder
	isPath := func(variable string) bool { return strings.HasPrefix(variable, pathVariable+"=") }
	if i := slices.IndexFunc(env, isPath); i >= 0 && env[i] != pathVariable+"=" {
		path += ":" + strings.TrimPrefix(env[i], pathVariable+"=")
	}
	return append(slices.DeleteFunc(env, isPath), pathVariable+"="+path)
}
