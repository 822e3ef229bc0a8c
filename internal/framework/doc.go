// Package framework has what the frameworks' packages share: a fixed world of ranks, and the fields of older manifests.
package framework
