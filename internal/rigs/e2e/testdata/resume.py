"""Adds up the ranks' numbers at each step, and resumes from its checkpoint in /shared.

The last rank crashes or hangs when it finds a file of that name there, and all stop at one named finish.
"""

import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist

SHARED = Path("/shared")


def takes(name: str) -> bool:
    try:
        (SHARED / name).unlink()
    except FileNotFoundError:
        return False
    return True


def main() -> None:
    dist.init_process_group("gloo")
    rank, size = dist.get_rank(), dist.get_world_size()
    checkpoint = SHARED / "checkpoint"
    step, total = map(int, checkpoint.read_text().split()) if checkpoint.exists() else (0, 0)
    if rank == 0:
        with (SHARED / "starts").open("a") as starts:
            print(os.environ["JOB_RESTARTS"], step, file=starts)
    finished = False
    while not finished:
        if rank == size - 1 and takes("crash"):
            sys.exit(3)
        if rank == size - 1 and takes("hang"):
            time.sleep(3600)
        shares = torch.tensor([rank + 1, int(rank == 0 and takes("finish"))])
        dist.all_reduce(shares)
        step, total, finished = step + 1, total + int(shares[0]), bool(shares[1])
        if rank == 0:
            (SHARED / "next").write_text(f"{step} {total}")
            (SHARED / "next").replace(checkpoint)
            Path(os.environ["JOB_PROGRESS_FILE"]).write_text(str(step))
        time.sleep(0.2)


main()
