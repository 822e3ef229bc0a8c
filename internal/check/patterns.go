package check

import (
	"fmt"
	"regexp"
	"regexp/syntax"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/text"
)

const (
	// maxBytes and maxSize bound one pattern. A size is about the number of compiled instructions.
	maxBytes = 1024
	maxSize  = 5_000
	// The rest bound all of one job's message patterns, which must also fit a variable and a termination message.
	maxCount      = 256
	maxTotalBytes = 16 << 10
	maxTotalSize  = 20_000
)

// A PatternBudget is what some patterns have cost so far. Its zero value has cost nothing.
type PatternBudget struct{ count, bytes, size int }

// Spend adds a pattern, and says what is wrong with it or which limit it passes.
func (b *PatternBudget) Spend(pattern string) error {
	if len(pattern) > maxBytes {
		return fmt.Errorf("must have at most %d bytes", maxBytes)
	}
	b.count++
	b.bytes += len(pattern)
	if b.count > maxCount || b.bytes > maxTotalBytes {
		return fmt.Errorf("passes a job's limit of %d patterns with %d bytes in all: use fewer", maxCount, maxTotalBytes)
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return err
	}
	size := sizeOf(parsed)
	if size > maxSize {
		return fmt.Errorf("expands to %d steps, and a pattern may have %d: write * or + in place of a large {n}", size, maxSize)
	}
	b.size += size
	if b.size > maxTotalSize {
		return fmt.Errorf("takes the job's patterns past %d steps in all: write * or + in place of a large {n}", maxTotalSize)
	}
	return nil
}

// Exhausted reports whether every further pattern would be refused.
func (b *PatternBudget) Exhausted() bool {
	return b.count > maxCount || b.bytes > maxTotalBytes || b.size > maxTotalSize
}

// Compile is Spend, and then regexp.Compile.
func (b *PatternBudget) Compile(pattern string) (*regexp.Regexp, error) {
	if err := b.Spend(pattern); err != nil {
		return nil, err
	}
	return regexp.Compile(pattern)
}

// Validate spends a list of patterns that stands at a path. It reports a job's limit only once.
func (b *PatternBudget) Validate(path *field.Path, list []string) field.ErrorList {
	var errs field.ErrorList
	for i, pattern := range list {
		if b.Exhausted() || len(errs) > maxCount {
			break
		}
		if err := b.Spend(pattern); err != nil {
			errs = append(errs, field.Invalid(path.Index(i), text.Clip(pattern, 100), err.Error()))
		}
	}
	return errs
}

// sizeOf cannot overflow, because the parser lets nested repetitions multiply to 1,000 at most.
func sizeOf(expression *syntax.Regexp) int {
	const rangesPerStep = 16
	size := 1
	switch expression.Op {
	case syntax.OpLiteral:
		size = len(expression.Rune)
	case syntax.OpCharClass:
		size += len(expression.Rune) / 2 / rangesPerStep
	}
	for _, part := range expression.Sub {
		size += sizeOf(part)
	}
	if expression.Op == syntax.OpRepeat {
		// Each copy that is optional needs a step of its own to skip it.
		size = (size-1)*max(expression.Min, expression.Max, 1) + max(expression.Max-expression.Min, 1)
	}
	return size
}
