// Package text makes other people's words safe to embed in what we generate.
package text

import "strings"

// Clip returns s as valid UTF-8 of at most limit bytes.
func Clip(s string, limit int) string {
	const ellipsis = "..."
	s = strings.ToValidUTF8(s, "?")
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}

// Unexpanded returns the variable value or command argument that the kubelet,
// which replaces $(NAME) in those, passes on as s.
func Unexpanded(s string) string { return strings.ReplaceAll(s, "$", "$$") }

// Quote joins somebody else's reason and message, short enough to leave room for our own words.
func Quote(reason, message string) string {
	if reason != "" && message != "" {
		reason += ": "
	}
	return Clip(reason+strings.TrimSpace(message), 700)
}
