"""Trains a model with DDP, dropout and AdamW, from its checkpoint in /shared. Rank 1 raises at a file named crash.
Both wait at step 20 for as long as there is a file named hold.

Its weights depend on no restart. It ends at the step in its argument, and prints a digest of them.
"""

import hashlib
import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist

SHARED = Path("/shared")


def main(last: int) -> None:
    torch.set_num_threads(1)
    own_seed = torch.initial_seed()
    dist.init_process_group("gloo")
    rank = dist.get_rank()
    torch.manual_seed(0)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1)))
    optimiser = torch.optim.AdamW(model.parameters())
    first = 1
    if (SHARED / "state").exists():
        done, weights, moments = torch.load(SHARED / "state")
        model.load_state_dict(weights)
        optimiser.load_state_dict(moments)
        first = done + 1
    # After a warm start, the kernel still has the waiting interpreter's command line.
    print("warm" if b"jobkit-waiter" in Path("/proc/self/cmdline").read_bytes() else "cold", "with the seed", own_seed)

    for step in range(first, last + 1):
        while step == 20 and (SHARED / "hold").exists():
            time.sleep(0.05)
        if rank == 1 and (SHARED / "crash").exists():
            (SHARED / "crash").unlink()
            raise ValueError("a bad sample")
        torch.manual_seed(100 * step + rank)
        optimiser.zero_grad()
        model(torch.randn(4, 8)).square().sum().backward()
        optimiser.step()
        if rank == 0:
            torch.save((step, model.state_dict(), optimiser.state_dict()), SHARED / "next")
            (SHARED / "next").replace(SHARED / "state")
            print("step", step)
        if rank == 0 and step == first:
            (SHARED / "leader").write_text(os.uname().nodename)
            with (SHARED / "starts").open("a") as starts:
                print(step, file=starts)
        time.sleep(0.05)
    if rank == 0:
        print("RESULT", hashlib.sha256(str([weight.tolist() for weight in model.parameters()]).encode()).hexdigest())
    dist.destroy_process_group()


main(int(sys.argv[1]))
