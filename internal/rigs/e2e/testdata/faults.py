"""Takes steps with its peers. A file /shared/FAULT-RANK makes that rank commit the fault, once."""

import atexit
import ctypes
import itertools
import os
import signal
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist

SHARED = Path("/shared")


def asked(fault: str) -> bool:
    try:
        (SHARED / f"{fault}-{dist.get_rank()}").unlink()
    except FileNotFoundError:
        return False
    return True


def commit_faults() -> None:
    if asked("raise"):
        raise ValueError("a bad sample")
    if asked("linger"):
        atexit.register(time.sleep, 2)
        raise ValueError("a bad sample")
    if asked("exit"):
        sys.exit(42)
    if asked("kill"):
        os.kill(os.getpid(), signal.SIGKILL)
    if asked("segfault"):
        ctypes.string_at(0)
    if asked("sleep"):
        time.sleep(3600)
    if asked("freeze"):
        os.kill(os.getpid(), signal.SIGSTOP)


def main() -> None:
    torch.set_num_threads(1)
    dist.init_process_group("gloo")
    checkpoint = SHARED / "checkpoint"
    first = int(checkpoint.read_text()) + 1 if checkpoint.exists() else 1
    try:
        for step in itertools.count(first):
            commit_faults()
            dist.all_reduce(torch.ones(1))
            if dist.get_rank() == 0:
                (SHARED / "next").write_text(str(step))
                (SHARED / "next").replace(checkpoint)
                print("step", step)
            if dist.get_rank() == 0 and step == first + 5:
                with (SHARED / "starts").open("a") as starts:
                    print(step, file=starts)
            time.sleep(0.1)
    finally:
        dist.destroy_process_group()


main()
