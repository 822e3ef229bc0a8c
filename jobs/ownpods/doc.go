// Package ownpods carries out package lifecycle's steps for an operator whose CRD cannot change and whose
// pods have names and labels of its own. Call [Runner.Step] from your reconciler, and derive your status from its output.
//
// The runner keeps the lifecycle's state in one annotation of the job, and makes the writes in the
// order that lets counts survive a crash. It makes no other object but the supervisors' Secret.
package ownpods
