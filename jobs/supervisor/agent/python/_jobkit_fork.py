"""Turns a fork of the waiting interpreter into the process that a proxy would have been."""

from __future__ import annotations

import fcntl
import importlib.machinery
import os
import resource
import signal
import sys
from collections.abc import Callable
from typing import TypedDict

import _jobkit_hook
import _jobkit_trial
from _jobkit_warm import is_fresh


class Request(TypedDict):
    """What a proxy says of itself."""

    program: list[str]
    argv: list[str]
    orig_argv: list[str]
    variables: dict[str, str]
    folder: str
    path: list[str]
    surroundings: dict[str, str]
    descriptors: list[int]
    limits: dict[int, tuple[int, int]]
    umask: int
    ignored: int
    blocked: int
    proxy: int
    parent: int


def first_folder(request: Request) -> str | None:
    """Returns the folder that Python puts first on the program's path."""
    if getattr(sys.flags, "safe_path", False):
        return None
    kind = request["program"][0]
    return {"-c": "", "-m": request["folder"]}.get(kind, os.path.dirname(os.path.realpath(kind)))


def take_descriptors(received: list[int], numbers: list[int], kept: int) -> int:
    """Gives each received descriptor the number that it has in the proxy. Returns the new number of one more, which stays open."""
    moved = [fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, max(numbers) + 1) for descriptor in [*received, kept]]
    for name in os.listdir("/proc/self/fd"):
        if int(name) not in moved:
            _jobkit_hook.quietly(os.close, int(name))
    for position, number in enumerate(numbers):
        os.dup2(moved[position], number)
        os.close(moved[position])
    return moved[-1]


def take_signals(ignored: int, blocked: int) -> None:
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        # A handler that a library has set on import stays.
        if ignored >> (number - 1) & 1 and signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_SETMASK, [number for number in signal.valid_signals() if blocked >> (number - 1) & 1])


def take_over(request: Request, first_path: list[str], first_limits: dict[int, tuple[int, int]]) -> None:
    """Gives this process all that the proxy has, but for its descriptors."""
    os.setsid()
    os.chdir(request["folder"])
    os.umask(request["umask"])
    for kind, limit in request["limits"].items():
        # A library may have raised one on import.
        if limit != first_limits[kind]:
            resource.setrlimit(kind, limit)
    take_signals(request["ignored"], request["blocked"])
    os.environ.update({name: value for name, value in request["variables"].items() if is_fresh(name)})
    sys.argv = request["argv"]
    sys.orig_argv = request["orig_argv"]
    # The working folder may be on the path. What libraries have added stays.
    renamed = {folder: request["path"][position] for position, folder in enumerate(first_path)}
    sys.path[:] = [renamed.get(folder, folder) for folder in sys.path]
    folder = first_folder(request)
    if folder is not None:
        sys.path.insert(0, folder)
    if "multiprocessing.process" in sys.modules:
        vars(sys.modules["multiprocessing.process"])["ORIGINAL_DIR"] = request["folder"]
    _jobkit_trial.seed_anew()
    _jobkit_hook.Process.proxy = request["proxy"]
    _jobkit_hook.Process.parent = request["parent"]


def program_of(request: Request) -> Callable[[], None]:
    """Returns the function that runs the program as __main__, as Python would."""
    kind, value = request["program"][0], request["program"][-1]
    main = vars(sys.modules["__main__"])

    def run() -> None:
        if kind == "-m":
            vars(importlib.import_module("runpy"))["_run_module_as_main"](value)
        elif kind == "-c":
            exec(compile(value, "<string>", "exec", dont_inherit=True), main)
        else:
            loader = importlib.machinery.SourceFileLoader("__main__", value)
            main.update(__file__=value, __cached__=None, __loader__=loader)
            exec(compile(loader.get_data(value), value, "exec", dont_inherit=True), main)

    return run
