// Package indexset reads and writes sets of replica indexes as text, such as "0-3,7".
package indexset

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Limit is one more than the highest index that a set may hold.
const Limit = 100_000

// Range is the indexes from First to Last, both included.
type Range struct{ First, Last int32 }

// Ranges yields the ranges of text in order. Text that is not ascending, disjoint
// and below Limit ends the sequence with an error, so that a walk over every index
// is never longer than Limit.
func Ranges(text string) iter.Seq2[Range, error] {
	return func(yield func(Range, error) bool) {
		if text == "" {
			return
		}
		previous := int32(-1)
		for part := range strings.SplitSeq(text, ",") {
			from, to, spans := strings.Cut(part, "-")
			if !spans {
				to = from
			}
			first, firstOK := Number(from, Limit)
			last, lastOK := Number(to, Limit)
			if !firstOK || !lastOK || first <= previous || last < first {
				yield(Range{}, fmt.Errorf("%.32q does not continue a list of ascending indexes below %d, such as \"0-3,7\"", part, Limit))
				return
			}
			if !yield(Range{first, last}, nil) {
				return
			}
			previous = last
		}
	}
}

// Number reads a decimal number below limit that has neither sign nor padding.
func Number(text string, limit int32) (int32, bool) {
	var n int64
	for i := range len(text) {
		digit := text[i] - '0'
		if n = 10*n + int64(digit); digit > 9 || n >= int64(limit) || (i == 1 && text[0] == '0') {
			return 0, false
		}
	}
	return int32(n), text != ""
}

// A Builder writes a set. Its zero value is the empty set.
type Builder struct {
	text  []byte
	open  Range
	count int32
}

// Add adds an index, which must be higher than all before it.
func (b *Builder) Add(index int32) {
	if b.count == 0 {
		b.open.First = index
	} else if index != b.open.Last+1 {
		b.text = append(b.open.appendTo(b.text), ',')
		b.open.First = index
	}
	b.open.Last = index
	b.count++
}

// Len is the number of indexes added.
func (b *Builder) Len() int32 { return b.count }

// String is the set as text.
func (b *Builder) String() string {
	if b.count == 0 {
		return ""
	}
	return string(b.open.appendTo(b.text))
}

func (r Range) appendTo(text []byte) []byte {
	text = strconv.AppendInt(text, int64(r.First), 10)
	if r.Last > r.First {
		text = strconv.AppendInt(append(text, '-'), int64(r.Last), 10)
	}
	return text
}
