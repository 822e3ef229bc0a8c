package protocol

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// matchesPrefix begins the message of a failure whose output has been matched in the pod.
const matchesPrefix = "jobkit/matched:"

// Digest is a short name for a message pattern.
func Digest(pattern string) string {
	sum := sha256.Sum256([]byte(pattern))
	return hex.EncodeToString(sum[:6])
}

// MatchesMessage is a failure's message that names the patterns which match its output, and holds none of that output.
func MatchesMessage(digests []string) string { return matchesPrefix + strings.Join(digests, ",") }

// SplitMessage returns a failure's message if it is the program's own, and otherwise the digests that it lists.
func SplitMessage(message string) (own string, digests []string) {
	if list, found := strings.CutPrefix(message, matchesPrefix); found {
		return "", strings.Split(list, ",")
	}
	return message, nil
}
