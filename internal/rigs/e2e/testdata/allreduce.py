"""Each rank adds its number plus one. The argument says what goes wrong first, if anything."""

import os
import socket
import sys
import time

import torch
import torch.distributed as dist


def total(share: int) -> int:
    tensor = torch.tensor([share])
    dist.all_reduce(tensor)
    return int(tensor.item())


def say(line: str) -> None:
    os.write(1, f"{line}\n".encode())


def main(trouble: str) -> None:
    dist.init_process_group("gloo")
    rank, size = dist.get_rank(), dist.get_world_size()
    if trouble == "rank-dies" and os.environ["JOB_RESTARTS"] == "0":
        total(0)
        if rank == 1:
            os._exit(137)
        total(0)  # fails, for want of rank 1
    if trouble == "worker-is-lost":
        # Work on until a replacement is among the ranks.
        while total(int(os.environ.get("JOB_ATTEMPT", "0"))) == 0:
            say(f"WORKING size={size}")
            time.sleep(1)
    say(f"RESULT rank={rank} size={size} sum={total(rank + 1)} host={socket.gethostname()}")
    dist.destroy_process_group()


main(sys.argv[1])
