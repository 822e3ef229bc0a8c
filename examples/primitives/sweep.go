package primitives

import "github.com/jobkit/jobkit/examples/internal/sweep"

// Sweep is a job whose failed workers are never replaced.
//
// Deprecated: It forgets a failure once the pod has gone. Follow [MPIRun] instead.
type Sweep = sweep.Sweep

// Reconciler reconciles Sweeps.
//
// Deprecated: Follow [Register] instead.
type Reconciler = sweep.Reconciler
