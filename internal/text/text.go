// Package text makes other people's words safe to embed in what we generate.
package text

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// Clip returns s as valid UTF-8 of at most limit bytes, with nothing in it that a terminal would obey.
func Clip(s string, limit int) string {
	const ellipsis = "..."
	s = strings.Map(printable, strings.ToValidUTF8(s, "?"))
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}

// printable keeps line feeds and tabs, and replaces every other control character.
func printable(r rune) rune {
	switch {
	case r == '\n' || r == '\t':
		return r
	case r == '\r':
		return ' '
	case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		return '?'
	}
	return r
}

// Unexpanded returns the variable value or command argument that the kubelet,
// which replaces $(NAME) in those, passes on as s.
func Unexpanded(s string) string { return strings.ReplaceAll(s, "$", "$$") }

// Quote joins somebody else's reason and message, short enough to leave room for our own
// words. A message of many lines is the end of a log, so its last lines are kept.
func Quote(reason, message string) string {
	const longest = 700
	if reason != "" && message != "" {
		reason += ": "
	}
	message = strings.TrimSpace(message)
	for len(reason)+len(message) > longest && strings.Contains(message, "\n") {
		_, message, _ = strings.Cut(message, "\n")
	}
	return Clip(reason+message, longest)
}

// Reason returns s as the reason of a condition or an event. One that the API server would
// take stays as it is. Any other has its words joined in CamelCase, and is "Unknown" if it has none.
func Reason(s string) string {
	const longest = 128
	if len(s) <= longest && validReason.MatchString(s) {
		return s
	}
	var reason strings.Builder
	for _, word := range reasonWord.FindAllString(s[:min(len(s), longest)], -1) {
		reason.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return cmp.Or(reason.String(), "Unknown")
}

var (
	validReason = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$`)
	reasonWord  = regexp.MustCompile(`[A-Za-z][A-Za-z0-9]*`)
)
