"""Commits the fault that its argument names, and then makes a file named lost, which stands for its closed connections."""

import atexit
import os
import subprocess
import sys
import time
from pathlib import Path

LOST = Path("lost")


def main(fault: str) -> None:
    print("ready", flush=True)
    if fault == "follow":
        while not LOST.exists():
            time.sleep(0.01)
        raise RuntimeError("Connection closed by peer")
    if fault == "linger":
        atexit.register(time.sleep, 600)
        atexit.register(LOST.touch)
        raise ValueError("a bad sample")
    if fault == "own-hook":
        sys.excepthook = lambda *_: print("my hook")
        raise KeyError("a bad sample")
    if fault == "exit":
        print("a bad sample", flush=True)
        sys.exit(42)
    if fault == "helper":
        subprocess.run([sys.executable, "-c", "raise OSError"], check=False)
        try:
            sys.exit(7)
        except SystemExit:
            os.kill(os.getpid(), 9)
    if fault == "hardware":
        raise RuntimeError("CUDA error: uncorrectable ECC error encountered")
    if fault == "spin":
        while True:
            pass
    time.sleep(600)


main(sys.argv[1])
