"""Runs train.py once for each fault in its arguments, and ends as torchrun does: it stops the other ranks, and exits with 1."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

ranks = []
for local, fault in enumerate(sys.argv[1:]):
    variables = {"RANK": str(4 + local), "LOCAL_RANK": str(local), "LOCAL_WORLD_SIZE": str(len(sys.argv) - 1)}
    command = [sys.executable, str(Path(__file__).with_name("train.py")), fault]
    ranks.append(subprocess.Popen(command, env={**os.environ, **variables}))
while all(rank.poll() is None for rank in ranks):
    time.sleep(0.05)
for rank in ranks:
    if rank.poll() is None:
        os.kill(rank.pid, signal.SIGTERM)
        rank.wait()
print("a summary\n" * 500)
raise RuntimeError("a rank has failed")
