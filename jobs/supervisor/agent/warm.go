//go:build linux

package agent

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

const (
	// mostWaiters bounds the memory of a warm start. A torchrun and its ranks need two.
	mostWaiters = 4
	// quietTime is how long a process must have imported nothing before its waiter starts, so that the two do not compete.
	quietTime = time.Second
	// waiterProgram is run with -c. The hook has imported its module by then.
	waiterProgram = `__import__("sys").modules["_jobkit_waiter"].serve()()`
)

// A warmer keeps an interpreter waiting for each Python program of the command. A nil one does nothing.
type warmer struct {
	folder string
	notes  <-chan note
	// waiters has the session of each by its name, and stale the sessions of those that only finish what they have started.
	waiters map[string]int
	stale   []int
	// looked has the processes of this attempt whose record has been read.
	looked map[int]bool
	// recipes are those of its waiters, as another pod can use them.
	recipes []string
}

// newWarmer has each Python process that starts from now on look for a waiter, or record its imports.
func newWarmer(hook *pythonHook, config protocol.Config) (*warmer, error) {
	w := &warmer{folder: filepath.Join(hook.folder, "warm"), notes: hook.waiters, waiters: map[string]int{}, looked: map[int]bool{}}
	if err := os.MkdirAll(w.records(), 0o700); err != nil {
		return nil, err
	}
	return w, os.WriteFile(filepath.Join(w.folder, "fresh"), []byte(strings.Join(freshNames(config), "\x00")), 0o600)
}

func (w *warmer) records() string { return filepath.Join(w.folder, "records") }

// spared are the sessions of the waiters, which outlast an attempt.
func (w *warmer) spared() sessions {
	if w == nil {
		return nil
	}
	spared := sessions{}
	for _, session := range slices.AppendSeq(slices.Clone(w.stale), maps.Values(w.waiters)) {
		spared[session] = true
	}
	return spared
}

// news has the waiters' notes.
func (w *warmer) news() <-chan note {
	if w == nil {
		return nil
	}
	return w.notes
}

// hear takes in a waiter's note. Env is what the attempt's command has been given.
func (w *warmer) hear(n note, env []string) {
	switch name := n.fields[0]; {
	case n.kind == noteSaid:
		say("%s", n.fields[0])
	case n.kind == noteReady:
		w.recipes = w.recipesFor(env)
	case w.waiters[name] != 0:
		_ = os.Remove(filepath.Join(w.folder, name+".socket")) // no proxy finds it then
		w.stale = append(w.stale, w.waiters[name])
		delete(w.waiters, name)
	}
}

// follow starts a waiter for each program that has started cold and has done its imports.
func (w *warmer) follow(running []pythonProcess) {
	for _, process := range running {
		path := filepath.Join(w.records(), strconv.Itoa(process.pid))
		if info, err := os.Stat(path); err == nil && !w.looked[process.pid] && time.Since(info.ModTime()) >= quietTime {
			w.looked[process.pid] = true
			w.start(path)
		}
	}
}

// start runs a waiter for a record, unless its program has one.
func (w *warmer) start(path string) {
	const longestHeading = 256 << 10
	r := parseRecord(readStart(path, longestHeading))
	name := r.one(wordName)
	if w.waiters[name] != 0 || len(w.waiters)+len(w.stale) >= mostWaiters || name == "" {
		return
	}
	session, err := startWaiter(r, path)
	if err != nil {
		say("the next start will be cold, because no interpreter can wait: %v", err)
		return
	}
	w.waiters[name] = session
}

// startWaiter gives the interpreter a session of its own, and both ends of the pipes for its output.
func startWaiter(r record, path string) (session int, err error) {
	null, nullErr := os.Open(os.DevNull)
	outEnd, out, outErr := os.Pipe()
	errEnd, errOut, errErr := os.Pipe()
	files := []*os.File{null, out, errOut, outEnd, errEnd}
	for _, file := range files {
		defer file.Close()
	}
	if err := errors.Join(nullErr, outErr, errErr); err != nil {
		return 0, err
	}
	command := slices.Concat([]string{r.one(wordInterpreter)}, r.all(wordOption), []string{"-c", waiterProgram, "--jobkit-waiter", path})
	process, err := os.StartProcess(command[0], command, &os.ProcAttr{
		Dir: r.one(wordFolder), Env: r.all(wordVariable), Files: files, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return 0, err
	}
	session = process.Pid
	return session, process.Release()
}

// beforeAttempt ends the waiters that are of no more use, and says if the attempt will be cold.
func (w *warmer) beforeAttempt(order protocol.Order, lastWasWarm bool) {
	if w == nil {
		return
	}
	if order.NoProgress && lastWasWarm {
		say("Python starts cold, because the last attempt started warm and made no progress")
		w.endAll()
	}
	killSessions(w.stale)
	w.stale = nil
	clear(w.looked)
	live := liveSessions()
	for name, session := range w.waiters {
		socket := filepath.Join(w.folder, name+".socket")
		if _, err := os.Stat(socket); err != nil || len(live[session]) == 0 {
			say("Python starts cold, because its waiting interpreter is not ready, or has been killed")
		}
		if len(live[session]) == 0 {
			_ = os.Remove(socket) // it may never have made it
			delete(w.waiters, name)
		}
	}
	// A waiter keeps its own record open. One that is left was a killed process's.
	entries, _ := os.ReadDir(w.records())
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), peersPrefix) {
			_ = os.Remove(filepath.Join(w.records(), entry.Name())) // it would only take room
		}
	}
}

// endAll kills every waiter.
func (w *warmer) endAll() {
	if w == nil {
		return
	}
	killSessions(slices.Collect(maps.Keys(w.spared())))
	for name := range w.waiters {
		_ = os.Remove(filepath.Join(w.folder, name+".socket")) // it may never have made it
	}
	clear(w.waiters)
}

// liveSessions lists the processes of each session in the container.
func liveSessions() map[int][]int {
	members := map[int][]int{}
	for pid := range readTree(nil) {
		_, session, _ := inspectSession(pid)
		members[session] = append(members[session], pid)
	}
	return members
}

func killSessions(doomed []int) {
	for _, session := range doomed {
		// A waiter forks, and stays in the process group of its session.
		_ = syscall.Kill(-session, syscall.SIGKILL) // it may have gone
	}
}

// recipesFor returns the waiters' recipes as a peer may see them, or none if they do not fit a report.
func (w *warmer) recipesFor(env []string) (recipes []string) {
	for _, name := range slices.Sorted(maps.Keys(w.waiters)) {
		content, _ := os.ReadFile(filepath.Join(w.folder, name+".recipe")) //nolint:gosec // it is missing until the waiter is ready
		if recipe, shareable := parseRecord(string(content)).forPeers(env); shareable {
			recipes = append(recipes, recipe.String())
		}
	}
	if encoded, _ := json.Marshal(recipes); len(encoded) > protocol.MaxRecipes {
		return nil
	}
	return recipes
}

// peersPrefix begins the name of a record that is made from a peer's recipe.
const peersPrefix = "peer-"

// followPeer starts the waiters of a spare, which has run no Python of its own. Env is what its command would be given.
func (w *warmer) followPeer(recipes []string, env []string) {
	for _, recipe := range recipes {
		r := parseRecord(recipe).withVariables(env)
		path := filepath.Join(w.records(), peersPrefix+protocol.Digest(r.one(wordName)))
		// A later recipe only adds to the earlier, and a waiter reads on in its record.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600) //nolint:gosec // the name is a digest
		if err != nil {
			continue
		}
		_, err = file.WriteString(r.String())
		if errors.Join(err, file.Close()) == nil {
			w.start(path)
		}
	}
}
