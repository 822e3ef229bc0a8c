"""Says which of its libraries were imported before it started, and what it has been given. It fails once a file named crash exists."""

import atexit
import importlib
import os
import signal
import sys
import time
from pathlib import Path

os.environ["SETTING"] = "mine"
NAMES = ["harmless", "reads_rank", "starts_thread", "opens_device", "seeds", "reads_setting", "own"]
sys.path.append(os.getcwd())
modules = {name: importlib.import_module(name) for name in NAMES}
warm = [name for name, module in modules.items() if getattr(module, "PID", os.getpid()) != os.getpid()]

attempt = os.environ["JOB_ATTEMPT"]
signal.signal(signal.SIGTERM, lambda *_: sys.exit(print("stopped in", attempt)))
os.write(7, attempt.encode())
print("drew", modules["harmless"].GENERATOR.random())
given = [warm, modules["reads_rank"].RANK, modules["reads_setting"].SETTING, modules["own"].VALUE, sys.argv[1:], Path.cwd().name, __name__]
print("attempt", attempt, *given, signal.getsignal(signal.SIGHUP).name, flush=True)
while not Path("../crash").exists():
    time.sleep(0.01)


@atexit.register
def save() -> None:
    while not Path("../may-save").exists():
        time.sleep(0.01)
    print("saved", flush=True)


raise ValueError
