//go:build linux

package agent

import (
	"regexp"
	"slices"
	"strings"
)

// The kinds of word in a record. The first six are its heading. After those, m is a library that was
// imported, u a module of the user's, v a variable that had changed, and s a folder that was added to the path.
const (
	wordName        = "n"
	wordInterpreter = "x"
	wordFolder      = "c"
	wordOption      = "o"
	wordArgument    = "a"
	wordVariable    = "e"
)

// A record says how a Python process was started, and what it has imported. Each word begins with its kind.
type record []string

// parseRecord leaves out a last word that is not whole.
func parseRecord(text string) record {
	words := strings.Split(text, "\x00")
	return words[:len(words)-1]
}

func (r record) String() string { return strings.Join(append(slices.Clip(r), ""), "\x00") }

func (r record) all(kind string) (values []string) {
	for _, word := range r {
		if value, is := strings.CutPrefix(word, kind); is {
			values = append(values, value)
		}
	}
	return values
}

// one is the first word of a kind, or empty.
func (r record) one(kind string) string { return append(r.all(kind), "")[0] }

// plainVariable finds the variables that launchers and virtual environments set, which hold no secret.
const plainVariable = `^(PATH|LD_LIBRARY_PATH|PYTHON\w*|VIRTUAL_ENV|CONDA_(PREFIX|DEFAULT_ENV|SHLVL|EXE)|ROLE_NAME|LC_CTYPE|(OMP|MKL|KMP|NCCL|GLOO|TORCH|PYTORCH|CUDA)_\w+)=`

// forPeers returns the record without its arguments, and without the variables that the command itself was given. It
// cannot be shared if a script has set another variable, since that may be a secret.
func (r record) forPeers(env []string) (shared record, shareable bool) {
	plain := regexp.MustCompile(plainVariable)
	for _, word := range r {
		variable, isVariable := strings.CutPrefix(word, wordVariable)
		switch {
		case strings.HasPrefix(word, wordArgument) || (isVariable && slices.Contains(env, variable)):
		case isVariable && !plain.MatchString(variable):
			return nil, false
		default:
			shared = append(shared, word)
		}
	}
	return shared, len(shared) > 0
}

// withVariables returns a peer's record with this pod's variables, except where it has its own.
func (r record) withVariables(env []string) record {
	own := r.all(wordVariable)
	var whole record
	for _, variable := range env {
		name, _, _ := strings.Cut(variable, "=")
		if !slices.ContainsFunc(own, func(other string) bool { return strings.HasPrefix(other, name+"=") }) {
			whole = append(whole, wordVariable+variable)
		}
	}
	slices.Sort(whole)
	return append(whole, r...)
}
