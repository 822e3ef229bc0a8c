//go:build linux

package agent

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

const (
	// longestLine is as much of a line as the pattern sees.
	longestLine = 4096
	// busySeconds is in how many different seconds a program with no pattern must print something
	// new to have worked. Its greeting and its last words come in fewer.
	busySeconds = 5
	// longWork is how long a program that only repeats itself must keep printing to have worked.
	longWork = 10 * time.Minute
)

// progress follows an attempt's output and its step. It is safe for concurrent use.
type progress struct {
	pattern *regexp.Regexp
	started time.Time
	tail    tail

	mu sync.Mutex
	// output is the latest that counts, and lastMatch is the last line that the pattern matched.
	output    time.Time
	lastMatch []byte
	// before is what the attempt before has shown, and shown what this one has.
	before, shown history
	// newsSeconds counts the seconds with a line that neither had shown. NewsAt is the last of them.
	newsSeconds int
	newsAt      int64
	// stepped is when the step last changed, and firstStepped when it was first given.
	stepped, firstStepped time.Time
	step, total           int64
	stepFile              string
}

func newProgress(pattern *regexp.Regexp, before history) *progress {
	shown := history{lines: map[uint64]bool{}, furthest: before.furthest}
	return &progress{pattern: pattern, started: time.Now(), before: before, shown: shown}
}

// history is for the next attempt.
func (p *progress) history() history {
	p.mu.Lock()
	defer p.mu.Unlock()
	return history{lines: maps.Clone(p.shown.lines), furthest: p.shown.furthest}
}

// pass copies one stream to its end, as it comes.
func (p *progress) pass(from io.ReadCloser, to io.Writer) {
	defer from.Close()
	chunk := make([]byte, 32<<10)
	var line []byte
	for {
		n, err := from.Read(chunk)
		if n > 0 {
			p.tail.add(chunk[:n])
			line = p.see(line, chunk[:n])
			_, _ = to.Write(chunk[:n]) // a log that fails must not stop the program
		}
		if err != nil {
			return
		}
	}
}

// see takes in output that follows an unfinished line, and returns the line that it leaves unfinished.
func (p *progress) see(line, chunk []byte) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pattern == nil {
		p.output = time.Now()
		if p.newsSeconds >= busySeconds && len(p.shown.lines) >= rememberedLines {
			return nil // there is no more to learn from its lines
		}
	}
	for len(chunk) > 0 {
		// A progress bar ends its line with a carriage return.
		end := bytes.IndexAny(chunk, "\r\n")
		if end < 0 {
			return append(line, chunk[:min(len(chunk), longestLine-len(line))]...)
		}
		p.seeLine(append(line, chunk[:min(end, longestLine-len(line))]...))
		line = line[:0]
		chunk = chunk[end+1:]
	}
	return line
}

func (p *progress) seeLine(line []byte) {
	if len(line) > 0 && (p.pattern == nil || p.match(line)) {
		p.noteIfNew(line)
	}
}

// match reports whether a line matches the pattern. That is progress, unless it gives a step
// and only repeats the last match.
func (p *progress) match(line []byte) bool {
	groups := p.pattern.FindSubmatch(line)
	if groups == nil {
		return false
	}
	group := func(name string) string {
		if i := p.pattern.SubexpIndex(name); i >= 0 {
			return string(groups[i])
		}
		return ""
	}
	if group("step") == "" || !bytes.Equal(line, p.lastMatch) {
		p.output = time.Now()
	}
	p.lastMatch = append(p.lastMatch[:0], line...)
	p.setStep(group("step"), group("total"))
	return true
}

func (p *progress) noteIfNew(line []byte) {
	hash := fingerprint(line)
	if second := time.Now().Unix(); !p.before.lines[hash] && !p.shown.lines[hash] && second != p.newsAt {
		p.newsSeconds++
		p.newsAt = second
	}
	if len(p.shown.lines) < rememberedLines {
		p.shown.lines[hash] = true
	}
}

// hasWorked reports whether the attempt has got further than the one before.
func (p *progress) hasWorked() bool {
	switch {
	case !p.stepped.IsZero():
		return p.shown.furthest > p.before.furthest
	case p.output.Sub(p.started) >= longWork:
		return true
	case p.pattern != nil:
		return p.newsSeconds > 0
	}
	return p.newsSeconds >= busySeconds
}

// stepFormat is "120", "120/5000" or "120 5000". A program that appends has its last line read.
var stepFormat = regexp.MustCompile(`(?:^|\n)\x{FEFF}?\s*(\d+)(?:[ \t/]+(\d+))?\s*$`)

func (p *progress) readStepFile() {
	content := readEnd(os.Getenv(protocol.StepVariable))
	p.mu.Lock()
	defer p.mu.Unlock()
	if content == p.stepFile || strings.TrimSpace(content) == "" { // it is empty while it is rewritten
		return
	}
	numbers := stepFormat.FindStringSubmatch(content)
	if numbers != nil {
		p.setStep(numbers[1], numbers[2])
	} else if p.stepFile == "" {
		say("the file in %s must hold a step, such as 120 or 120/5000, and not %q", protocol.StepVariable, content)
	}
	p.stepFile = content
}

// readEnd returns the last bytes of a regular file, or nothing if it cannot be read.
func readEnd(path string) string {
	const most = 128
	info, err := os.Stat(path) //nolint:gosec // the pod's own spec names it
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path) //nolint:gosec // as above
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.NewSectionReader(file, max(info.Size()-most, 0), most))
	return string(content)
}

// setStep takes the same step again for no progress.
func (p *progress) setStep(stepText, totalText string) {
	step, err := strconv.ParseInt(stepText, 10, 64)
	if err != nil {
		return
	}
	if step != p.step || p.stepped.IsZero() {
		p.stepped = time.Now()
	}
	p.firstStepped = cmp.Or(p.firstStepped, p.stepped)
	p.step = step
	p.shown.furthest = max(p.shown.furthest, step)
	p.total, _ = strconv.ParseInt(totalText, 10, 64) // it may be left out
}

// describe fills in a report.
func (p *progress) describe(report *protocol.Report) {
	p.mu.Lock()
	defer p.mu.Unlock()
	report.StartAge = age(p.started)
	report.OutputAge = age(p.output)
	report.StepAge = age(p.stepped)
	report.FirstStepAge = age(p.firstStepped)
	report.Step = p.step
	report.Total = p.total
	report.Worked = p.hasWorked()
}
