// Package apiobject handles Kubernetes objects of any kind: their kind's name in status, what ties
// them to a job, their content, and their decoding.
package apiobject
