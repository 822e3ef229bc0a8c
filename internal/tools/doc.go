// Package tools is a module that pins the linters and generators, so that their
// dependencies stay out of the library's.
package tools
