package protocol

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// diagnosisPrefix begins a termination message that is a [Diagnosis], and not the program's own.
const diagnosisPrefix = "jobkit/diagnosis:"

// A Diagnosis is what a supervisor has found out about a failure. It holds none of the program's output.
type Diagnosis struct {
	// Rank is the global rank whose end came first, if that is known.
	Rank *int32 `json:"rank,omitempty"`
	// Remote is set if the command is a launcher, whose rank may have run in another pod. Host is
	// the first label of that pod's host name, if the launcher has said it.
	Remote bool   `json:"remote,omitempty"`
	Host   string `json:"host,omitempty"`
	// Exception is the type of the exception that ended the rank.
	Exception string `json:"exception,omitempty"`
	// Symptom is one of this package's constants, or empty.
	Symptom string `json:"symptom,omitempty"`
	// CheckFailed is set if the start check has failed, and the command has not run.
	CheckFailed bool `json:"checkFailed,omitempty"`
	// Matched has the [Digest] of each message pattern that matches.
	Matched []string `json:"matched,omitempty"`
}

// Digest is a short name for a message pattern.
func Digest(pattern string) string {
	sum := sha256.Sum256([]byte(pattern))
	return hex.EncodeToString(sum[:digestLength/2])
}

const digestLength = 12

// isName reports whether a text has at most 64 bytes, all of them in letters, digits and some other characters.
func isName(text, others string) bool {
	isForeign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(others, r)
	}
	return len(text) <= 64 && !strings.ContainsFunc(text, isForeign)
}

// Checked returns the diagnosis without any part that no supervisor would send. A program can write
// its own termination message, and has the key with which reports are sealed.
func (d Diagnosis) Checked() Diagnosis {
	const mostMatches = 256
	if d.Rank != nil && *d.Rank < 0 {
		d.Rank = nil
	}
	if !isName(d.Host, "-") {
		d.Host = ""
	}
	if !isName(d.Exception, "_.") {
		d.Exception = ""
	}
	if !slices.Contains([]string{OwnError, NodeError, LostPeer}, d.Symptom) {
		d.Symptom = ""
	}
	var matched []string
	for _, digest := range d.Matched {
		if len(digest) == digestLength && len(matched) < mostMatches {
			matched = append(matched, digest)
		}
	}
	d.Matched = matched
	return d
}

// Message is the diagnosis as a termination message. It is empty if the diagnosis is.
func (d Diagnosis) Message() string {
	encoded, _ := json.Marshal(d) // it has only plain fields
	if string(encoded) == "{}" {
		return ""
	}
	return diagnosisPrefix + string(encoded)
}

// ReadMessage returns a termination message if it is the program's own, and what it tells of the failure.
func ReadMessage(message string) (own string, diagnosis Diagnosis) {
	encoded, found := strings.CutPrefix(message, diagnosisPrefix)
	if found && json.Unmarshal([]byte(encoded), &diagnosis) == nil {
		return "", diagnosis.Checked()
	}
	return message, Diagnosis{Symptom: SymptomIn(message)}
}
