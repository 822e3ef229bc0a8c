//go:build linux

package agent

import (
	"bytes"
	"hash/fnv"
)

// rememberedLines bounds the different lines that are kept of one attempt. Later ones all count as new.
const rememberedLines = 4096

// A history is what an attempt has shown, against which the next is held.
type history struct {
	lines map[uint64]bool
	// furthest is the highest step of any attempt so far.
	furthest int64
}

// fingerprint hashes a line without its times, dates and fractions. Those differ between
// two runs of a program that does the same again.
func fingerprint(line []byte) uint64 {
	hash := fnv.New64a()
	for len(line) > 0 {
		start := bytes.IndexAny(line, digits)
		if start < 0 {
			start = len(line)
		}
		rest := bytes.TrimLeft(line[start:], digits+numberJoiners)
		number := bytes.TrimRight(line[start:len(line)-len(rest)], numberJoiners)
		_, _ = hash.Write(line[:start]) // a hash takes anything
		if !bytes.ContainsAny(number, numberJoiners) {
			_, _ = hash.Write(number)
		}
		line = rest
	}
	return hash.Sum64()
}

const (
	digits = "0123456789"
	// numberJoiners stand between the parts of a time, a date or a fraction.
	numberJoiners = ".:-,"
)
