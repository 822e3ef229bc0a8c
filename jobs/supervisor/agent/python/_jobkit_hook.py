"""Tells the supervisor how this process ends, and lets it ask for the stacks.

Each note is one write to the supervisor's pipe. A note that cannot be sent is dropped, so nothing here
can fail or block the program. The file notes.go reads them.
"""

from __future__ import annotations

import atexit
import faulthandler
import os
import sys

# Importing these would slow down every start of Python.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType, TracebackType

FOLDER = os.path.dirname(os.path.abspath(__file__))
# A real-time signal, which programs leave alone.
STACKS_SIGNAL = 61
# A write to a pipe is whole up to 4,096 bytes.
LONGEST_TEXT = 3500
TORCH_DISTRIBUTED = "torch.distributed.distributed_c10d"


class Process:
    """What the supervisor has been told of this process."""

    # A forked child, such as a data loader's worker, has another pid, and tells of no end of its own.
    pid = 0
    # After a warm start, proxy is the process that the launcher has started, and parent is that one's.
    proxy = 0
    parent = 0
    stacks_descriptor = -1
    raised: BaseException | None = None


def send(kind: str, pid: int, *fields: object) -> None:
    words = [str(word).replace("\0", " ") for word in (kind, pid, *fields)]
    note = "\t".join(words).encode("utf-8", "replace") + b"\0"
    try:
        pipe = os.open(os.path.join(FOLDER, "notes"), os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(pipe, note)
        finally:
            os.close(pipe)
    except OSError:
        pass


def introduce(kind: str, rank: object) -> None:
    if Process.pid not in (0, os.getpid()):
        Process.proxy = 0
        Process.parent = 0
    Process.pid = os.getpid()
    restarts = os.environ.get("TORCHELASTIC_RESTART_COUNT")
    last_try = restarts is not None and restarts == os.environ.get("TORCHELASTIC_MAX_RESTARTS")
    parent = Process.parent or os.getppid()
    send(kind, Process.pid, parent, rank, Process.stacks_descriptor, Process.proxy, int(last_try))


def rank_in_environment() -> str:
    # Unless torchrun or DeepSpeed has set RANK, it may be the pod's place, which a launcher has too.
    if "LOCAL_RANK" in os.environ and ("LOCAL_WORLD_SIZE" in os.environ or "LOCAL_SIZE" in os.environ):
        return os.environ.get("RANK", "")[:10]
    for name in ("OMPI_COMM_WORLD_RANK", "PMI_RANK"):
        if name in os.environ:
            return os.environ[name][:10]
    return os.environ.get("PROCESS_ID", "")[:10] if "COORDINATOR_ADDRESS" in os.environ else ""


def last_lines(error: BaseException) -> str:
    """Returns the type and the message of an exception, and then of those that led to it."""
    lines: list[bytes] = []
    cause: BaseException | None = error
    while cause is not None and len(lines) < 3:
        kind = type(cause)
        module = "" if kind.__module__ in ("builtins", "__main__") else kind.__module__ + "."
        line = f"{module}{kind.__name__}: {cause}".encode("utf-8", "replace")
        room = LONGEST_TEXT // 2 ** (len(lines) + 2)
        lines.append(line if len(line) <= 2 * room else line[:room] + line[-room:])
        cause = cause.__cause__ or cause.__context__
    return b"\n".join(lines).decode("utf-8", "ignore")


def tell_of_end(kind: str, error: BaseException | None) -> None:
    """Tells of an exception that has ended the process, or that is about to unless it is caught."""
    if error is None or Process.pid != os.getpid():
        return
    code: object = 1
    if isinstance(error, KeyboardInterrupt):
        code = 130
    elif isinstance(error, SystemExit):
        code = 0 if error.code is None else error.code
        error = error.__context__
    number = code % 256 if isinstance(code, int) else 1
    if error is None:
        send(kind, Process.pid, number, "", "")
    else:
        send(kind, Process.pid, number, type(error).__name__[:64], last_lines(error))


def tell_of_uncaught(error: BaseException | None) -> None:
    if error is not Process.raised:
        Process.raised = error
        tell_of_end("raised", error)


def quietly(action: Callable[..., None], *arguments: object) -> None:
    try:
        action(*arguments)
    except Exception:
        pass


class Watched:
    """A built-in function that tells of each call. Like the original, it binds to no instance, and can be pickled."""

    def __init__(self, module: ModuleType, name: str, before: Callable[..., None] | None, after: Callable[..., None] | None) -> None:
        self.__wrapped__: Callable[..., object] = getattr(module, name)
        self.__module__ = module.__name__
        self.__name__ = name
        self.__qualname__ = name
        self.__doc__ = self.__wrapped__.__doc__
        self.before = before
        self.after = after

    def __call__(self, *arguments: object) -> object:
        if self.before is not None:
            quietly(self.before, *arguments)
        result = self.__wrapped__(*arguments)
        if self.after is not None:
            quietly(self.after, result)
        return result

    def __reduce__(self) -> str:
        return self.__name__


def before_exit(code: object = None) -> None:
    # In any other thread, sys.exit ends only that thread.
    threading = sys.modules.get("threading")
    if threading is None or threading.current_thread() is threading.main_thread():
        leaving = SystemExit(code)
        leaving.__context__ = sys.exc_info()[1]
        tell_of_end("ending", leaving)


def before_kill(pid: int, signal: int) -> None:
    if signal != 0 and pid != os.getpid():
        send("told", abs(pid), int(signal))


def after_wait(result: tuple[int, int]) -> None:
    pid, status = result
    if pid > 0:
        send("reaped", pid, status)


def watch_uncaught_exceptions() -> None:
    earlier = sys.excepthook

    def excepthook(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        quietly(tell_of_uncaught, error)
        earlier(kind, error, traceback)

    sys.excepthook = excepthook
    # The program may put a hook of its own in place of this one.
    atexit.register(quietly, at_exit)


def at_exit() -> None:
    """Runs after the program's own exit handlers."""
    error = getattr(sys, "last_value", None)
    tell_of_uncaught(error)
    # A warm torchrun whose ranks have gone has nothing left to save, and taking PyTorch down would delay the restart.
    if Process.proxy and is_torchrun() and type(error).__name__ in ("ChildFailedError", "SignalException"):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(1)


def is_torchrun() -> bool:
    return os.path.basename(sys.argv[0]) == "torchrun" or sys.argv[0].endswith("/torch/distributed/run.py")


def watch_process_group(distributed: ModuleType) -> None:
    import functools

    join = distributed.init_process_group
    leave = distributed.destroy_process_group

    @functools.wraps(join)
    def init_process_group(*arguments: object, **keywords: object) -> object:
        result: object = join(*arguments, **keywords)
        quietly(lambda: introduce("joined", distributed.get_rank()))
        return result

    @functools.wraps(leave)
    def destroy_process_group(*arguments: object, **keywords: object) -> object:
        # In a finally block, this makes the peers crash before the exception is known to be uncaught.
        quietly(tell_of_end, "ending", sys.exc_info()[1])
        return leave(*arguments, **keywords)

    vars(distributed).update(init_process_group=init_process_group, destroy_process_group=destroy_process_group)


class AfterImport:
    """Finds no module itself. It calls a function with the module of a name, once that has been imported."""

    def __init__(self, name: str, action: Callable[[ModuleType], None]) -> None:
        self.name = name
        self.action = action
        self.searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != self.name or self.searching:
            return None
        self.searching = True
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self.searching = False
        if spec is not None:
            quietly(self.act_after_loading, spec)
        return spec

    def act_after_loading(self, spec: ModuleSpec) -> None:
        if spec.loader is None:
            return
        load = spec.loader.exec_module

        def exec_module(module: ModuleType) -> None:
            load(module)
            if module.__name__ == self.name:
                quietly(self.action, module)

        vars(spec.loader)["exec_module"] = exec_module


def answer_requests_for_stacks() -> None:
    # The handler is in C, so it answers even while a collective holds the interpreter's lock.
    descriptor = os.open(os.path.join(FOLDER, "stacks"), os.O_WRONLY | os.O_APPEND)
    faulthandler.register(STACKS_SIGNAL, file=descriptor, all_threads=True)
    Process.stacks_descriptor = descriptor


def watch_calls() -> None:
    vars(sys)["exit"] = Watched(sys, "exit", before_exit, None)
    # A launcher such as torchrun is alone in knowing what its ranks exit with, and which it has stopped itself.
    vars(os)["waitpid"] = Watched(os, "waitpid", None, after_wait)
    vars(os)["kill"] = Watched(os, "kill", before_kill, None)
    vars(os)["killpg"] = Watched(os, "killpg", before_kill, None)


def install() -> None:
    quietly(watch_uncaught_exceptions)
    quietly(watch_calls)
    sys.meta_path.insert(0, AfterImport(TORCH_DISTRIBUTED, watch_process_group))


def begin() -> None:
    """Makes this process known to the supervisor, just before its program runs."""
    quietly(answer_requests_for_stacks)
    quietly(introduce, "started", rank_in_environment())
