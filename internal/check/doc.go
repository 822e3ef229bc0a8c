// Package check has the small checks that every spec's validation is made of.
package check
