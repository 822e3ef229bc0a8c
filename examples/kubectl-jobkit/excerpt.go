package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/jobkit/jobkit/status"
)

const (
	// lastLines is how much of a log is quoted if it has no traceback, and longestExcerpt how much of a traceback.
	lastLines      = 20
	longestExcerpt = 200
	// clockDoubt is how far a node's clock may be behind the operator's.
	clockDoubt = 5 * time.Second
	// searchTime is how long after a crash has begun its traceback may come.
	searchTime = 5 * time.Minute

	tracebackHeading = "Traceback (most recent call last):"
	stacksHeading    = "supervisor: the job hangs, and these are the stacks of "
	supervisorsLine  = "supervisor: "
	restartLine      = "supervisor: stopping, for attempt "
)

// rankPrefix is what PyTorch puts before each line of a rank's traceback.
var rankPrefix = regexp.MustCompile(`^\[rank(\d+)\]: ?`)

// An excerpt is some lines of a log.
type excerpt struct {
	lines []string
	// fit is higher the more it agrees with the incident. It is zero for lines that are merely the last.
	fit int
}

func (e excerpt) quoted(pod string) string {
	if len(e.lines) == 0 {
		return "The log of " + pod + " has nothing from that time."
	}
	return "From the log of " + pod + ":\n" + indented(strings.Join(e.lines, "\n"))
}

// add keeps only the last lines of a long excerpt.
func (e *excerpt) add(line string, most int) {
	e.lines = append(e.lines, line)
	e.lines = e.lines[max(len(e.lines)-most, 0):]
}

// A searcher is given a log's lines in turn.
type searcher struct {
	incident   status.Incident
	last, best excerpt
	// open has the tracebacks that have not ended, by their rank's number, which may be empty. The ranks of one pod print at the same time.
	open map[string]*excerpt
}

// search returns the traceback or the stacks that best fit an incident, from a log with timestamps. If the incident has no time, it
// takes the last of equals, and otherwise the first.
func search(log io.Reader, incident status.Incident) (excerpt, error) {
	s := searcher{incident: incident, open: map[string]*excerpt{}}
	hang, began := incident.Reason == status.ReasonNoProgress, incident.Time.Time
	reader := bufio.NewReader(log)
	for {
		text, err := reader.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return excerpt{}, err
		}
		stamp, line, _ := strings.Cut(strings.TrimRight(text, "\r\n"), " ")
		at, _ := time.Parse(time.RFC3339Nano, stamp) // the kubelet writes it
		restarted := strings.HasPrefix(line, restartLine) && at.After(began)
		if text == "" || restarted || (!hang && !began.IsZero() && at.After(began.Add(searchTime))) {
			break
		}
		// A progress bar draws itself anew after each carriage return.
		line = line[strings.LastIndex(line, "\r")+1:]
		s.last.add(line, lastLines)
		if hang {
			s.seeStacks(line)
		} else if at.After(began.Add(-clockDoubt)) {
			s.seeTraceback(line)
		}
	}
	s.close("")
	if s.best.fit == 0 {
		return s.last, nil
	}
	return s.best, nil
}

func (s *searcher) seeStacks(line string) {
	if strings.HasPrefix(line, supervisorsLine) {
		s.close("")
	}
	if name, begins := strings.CutPrefix(line, stacksHeading); begins {
		s.open[""] = &excerpt{fit: 1}
		if rank := s.incident.Rank; rank != nil && strings.HasPrefix(name, fmt.Sprintf("rank %d ", *rank)) {
			s.open[""].fit++
		}
	}
	isStack := line == "" || strings.HasPrefix(line, stacksHeading) || strings.HasPrefix(line, "  ") || strings.Contains(line, "hread 0x") || strings.HasPrefix(line, "It does not answer")
	if stacks := s.open[""]; stacks != nil && isStack {
		stacks.add(line, longestExcerpt)
	} else {
		s.close("")
	}
}

func (s *searcher) seeTraceback(line string) {
	var rank string
	if groups := rankPrefix.FindStringSubmatch(line); groups != nil {
		rank = groups[1]
		line = line[len(groups[0]):]
	}
	if strings.HasSuffix(line, tracebackHeading) {
		s.open[rank] = &excerpt{lines: []string{tracebackHeading}, fit: 1}
		return
	}
	traceback := s.open[rank]
	if traceback == nil {
		return
	}
	traceback.add(line, longestExcerpt)
	// The exception itself is the first line that is not indented.
	if line == "" || line[0] == ' ' {
		return
	}
	if kind, _, _ := strings.Cut(line, ":"); s.incident.Exception != "" && strings.HasSuffix(kind, s.incident.Exception) {
		traceback.fit++
	}
	if s.incident.Rank != nil && rank == fmt.Sprint(*s.incident.Rank) {
		traceback.fit += 2
	}
	// If the culprit is known to have raised nothing, a traceback is its launcher's or another rank's.
	if s.incident.Rank != nil && s.incident.ReportedBy == "" && traceback.fit == 1 {
		traceback.fit = 0
	}
	s.close(rank)
}

func (s *searcher) close(rank string) {
	ended := s.open[rank]
	delete(s.open, rank)
	if ended != nil && (ended.fit > s.best.fit || (ended.fit == s.best.fit && s.incident.Time.IsZero())) {
		s.best = *ended
	}
}
