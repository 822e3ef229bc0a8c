"""Each process contributes its number plus one."""

import os
import socket

import jax
import numpy
from jax.experimental import multihost_utils

# A JAXJob gives the coordinator's host and port. JAX reads JAX_COORDINATOR_ADDRESS by itself.
port: str | None = os.environ.get("COORDINATOR_PORT")
jax.distributed.initialize(
    coordinator_address=f"{os.environ['COORDINATOR_ADDRESS']}:{port}" if port else None,
    num_processes=int(os.environ["NUM_PROCESSES"]),
    process_id=int(os.environ["PROCESS_ID"]),
    cluster_detection_method="deactivate",
)
shares: numpy.ndarray = multihost_utils.process_allgather(numpy.int32(jax.process_index() + 1))
print(f"RESULT rank={jax.process_index()} size={jax.process_count()} sum={shares.sum()} host={socket.gethostname()}", flush=True)
