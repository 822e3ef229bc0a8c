"""An interpreter that imports the libraries in a record, and then forks for each proxy that asks.

Every import is tried in a fork. If it is harmless, that fork goes on as the waiting interpreter, and otherwise this one does.
"""

from __future__ import annotations

import gc
import marshal
import os
import resource
import select
import signal
import socket
import sys
from collections.abc import Callable
from typing import NoReturn

import _jobkit_fork
import _jobkit_hook
import _jobkit_warm
from _jobkit_fork import Request
from _jobkit_trial import Dependence, Trial, WatchedArguments, has_threads
from _jobkit_warm import FOLDER, Cold, is_fresh

TRIAL_SECONDS = 300
MOST_REFUSALS = 64
# The supervisor gives the ends from which this process's own output can be read.
OWN_OUTPUT = {1: 3, 2: 4}


def say(text: str) -> None:
    _jobkit_hook.send("said", os.getpid(), text[:1000])


def age_of(path: str) -> tuple[int, int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino


def own_output() -> dict[int, bytes]:
    """Returns what has been printed since the last call."""
    sys.stdout.flush()
    sys.stderr.flush()
    ready, _, _ = select.select(list(OWN_OUTPUT.values()), [], [], 0)
    return {stream: os.read(end, 1 << 20) if end in ready else b"" for stream, end in OWN_OUTPUT.items()}


class Waiter:
    def __init__(self, path: str) -> None:
        self.record = open(path, "rb")
        self.unread = b""
        # The recipe is the record without the modules that others have brought in, or that are left cold.
        self.recipe: list[str] = []
        self.name = ""
        self.changed: dict[str, str] = {}
        self.folders: set[str] = set()
        self.refused: list[str] = []
        self.own_modules: set[str] = set()
        self.reasons: set[str] = set()
        self.printed = {stream: b"" for stream in OWN_OUTPUT}
        self.variables = _jobkit_warm.first_variables()
        self.path = list(sys.path)
        self.surroundings = _jobkit_warm.surroundings()
        self.limits = {kind: resource.getrlimit(kind) for kind in range(16)}
        self.files = {folder: age_of(folder) for folder in sys.path if (folder + os.sep) in _jobkit_warm.LIBRARY_FOLDERS}

    def read_record(self) -> bool:
        """Follows the record as far as it goes, and reports whether it has grown."""
        *words, self.unread = (self.unread + self.record.read()).split(b"\0")
        for word in map(os.fsdecode, words):
            kind, value = word[:1], word[1:]
            if kind == "m" and not self.try_import(value):
                continue
            self.recipe.append(word)
            if kind == "n":
                self.name = value
            elif kind == "a":
                list.append(sys.argv, value)
            elif kind == "v":
                variable, _, checksum = value.partition("=")
                self.changed[variable] = checksum
            elif kind == "s":
                self.folders.add(value)
            elif kind == "u":
                self.own_modules.add(value)
        return bool(words)

    def try_import(self, name: str) -> bool:
        """Reports whether the module has been added. The process that returns may be another than the one that called."""
        is_inside = any((name + ".").startswith(other + ".") for other in [*self.refused, *self.own_modules])
        if name in sys.modules or is_inside or len(self.refused) >= MOST_REFUSALS:
            return False
        verdicts, verdict = os.pipe()
        trial = os.fork()
        if trial == 0:
            os.close(verdicts)
            self.run_trial(name, verdict)
            return True
        os.close(verdict)
        answered, _, _ = select.select([verdicts], [], [], TRIAL_SECONDS)
        answer = os.read(verdicts, 4096).decode(errors="replace") if answered else "its import does not end"
        if answer == "harmless":
            os._exit(0)
        os.close(verdicts)
        os.kill(trial, signal.SIGKILL)
        os.waitpid(trial, 0)
        own_output()
        self.refused.append(name)
        if answer not in self.reasons and answer != "absent":
            say(f"a warm start leaves {name} cold, because {answer or 'its import kills Python'}")
            self.reasons.add(answer)
        return False

    def run_trial(self, name: str, verdict: int) -> None:
        """Returns only if the import is harmless."""
        answer = "harmless"
        try:
            Trial(name, self.changed).run()
        except Cold as objection:
            answer = str(objection)
        except BaseException:
            answer = "absent"
        printed = own_output()
        os.write(verdict, answer.encode(errors="replace"))
        if answer != "harmless":
            os._exit(0)
        os.close(verdict)
        for stream, text in printed.items():
            self.printed[stream] += text
        for module in list(sys.modules.values()):
            path = _jobkit_warm.file_of(module)
            if path and path not in self.files:
                self.files[path] = age_of(path)

    def publish_recipe(self) -> None:
        # Otherwise each fork's collector would touch, and so copy, all that has been imported.
        gc.freeze()
        path = os.path.join(FOLDER, self.name + ".recipe")
        with open(path + ".new", "wb") as recipe:
            recipe.write(b"".join(os.fsencode(word) + b"\0" for word in self.recipe))
        os.replace(path + ".new", path)
        _jobkit_hook.send("ready", os.getpid())

    def check(self, request: Request) -> None:
        """Raises Cold unless a fork of this interpreter would be what the proxy is once it has imported the same."""
        theirs = request["variables"]
        for name in sorted(theirs.keys() | self.variables.keys()):
            if not is_fresh(name) and theirs.get(name) != self.variables.get(name):
                raise Cold(f"the variable {name} has changed")
        for aspect, value in self.surroundings.items():
            if request["surroundings"].get(aspect) != value:
                raise Cold(f"its {aspect} is not the supervisor's")
        if Dependence.on_arguments and request["argv"] != list.copy(sys.argv):
            raise Cold("its arguments have changed, and a library reads them on import")
        if Dependence.on_folder and request["folder"] != os.getcwd():
            raise Cold("its working folder has changed, and a library reads that on import")
        for path, age in self.files.items():
            if age_of(path) != age:
                raise Cold(f"{path} has changed")
        if len(request["path"]) != len(self.path):
            raise Cold("Python's path has changed")
        for folder in {*request["path"], *self.folders, _jobkit_fork.first_folder(request) or request["folder"]}:
            self.check_hiding(folder)

    def check_hiding(self, folder: str) -> None:
        if not os.path.isdir(folder) or (folder + os.sep).startswith(_jobkit_warm.LIBRARY_FOLDERS):
            return
        for entry in os.listdir(folder):
            name, _, ending = entry.partition(".")
            is_module = ending.endswith(("py", "so")) or os.path.exists(os.path.join(folder, entry, "__init__.py"))
            if name in sys.modules and name not in ("__main__", "sitecustomize") and is_module:
                raise Cold(f"{os.path.join(folder, entry)} has the name of a library")

    def attend(self, link: socket.socket) -> Callable[[], None]:
        """Runs in a fork for one proxy. It returns only in a further fork, which is to run the program."""
        message, received, _, _ = socket.recv_fds(link, 1 << 20, _jobkit_warm.MOST_DESCRIPTORS)
        request: Request = marshal.loads(message)
        try:
            self.check(request)
        except Cold as objection:
            # The proxy's own record will serve better.
            _jobkit_hook.send("stale", os.getpid(), self.name)
            link.send(str(objection).encode(errors="replace"))
            os._exit(0)
        starts, start = socket.socketpair()
        program = os.fork()
        if program != 0:
            for descriptor in received:
                os.close(descriptor)
            start.close()
            watch(program, link, starts)
        link.close()
        starts.close()
        own_end = _jobkit_fork.take_descriptors(received, request["descriptors"], start.detach())
        _jobkit_fork.take_over(request, self.path, self.limits)
        os.write(own_end, b"ready")
        if os.read(own_end, 64) != b"go":
            os._exit(1)
        os.close(own_end)
        for stream, text in self.printed.items():
            os.write(stream, text)
        _jobkit_hook.begin()
        return _jobkit_fork.program_of(request)


def watch(program: int, link: socket.socket, starts: socket.socket) -> NoReturn:
    """Tells the proxy of the program's start and of its end, and kills the program if the proxy goes first."""
    if starts.recv(64) != b"ready":
        link.send(b"its limits or its folder cannot be given to another process")
        os._exit(0)
    wakes, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    link.send(str(program).encode())
    starts.send(link.recv(64) or b"stop")
    wait = sys.modules["posix"].waitpid
    while True:
        ended, status = wait(program, os.WNOHANG)
        if ended:
            link.send(str(status).encode())
            os._exit(0)
        if link in select.select([link, wakes], [], [])[0]:
            sys.modules["posix"].killpg(program, signal.SIGKILL)
            wait(program, 0)
            os._exit(0)
        wakes.recv(4096)


def listen(name: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    folder = os.open(FOLDER, os.O_RDONLY)
    path = _jobkit_warm.short_path(folder, name)
    listener.bind(path + ".new-socket")
    os.chmod(path + ".new-socket", 0o600)
    listener.listen(256)
    os.replace(path + ".new-socket", path + ".socket")
    os.close(folder)
    return listener


def serve() -> Callable[[], None]:
    """Returns only in a process that is to run a program, with the function that does."""
    _jobkit_warm.read_fresh_names()
    for name in [name for name in os.environ if is_fresh(name)]:
        del os.environ[name]
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    if has_threads():
        say("every start is cold, because Python's own start-up leaves a thread")
        os._exit(0)
    waiter = Waiter(sys.argv[2])
    sys.argv = WatchedArguments()
    waiter.read_record()
    listener = listen(waiter.name)
    waiter.publish_recipe()
    while True:
        if not select.select([listener], [], [], 1)[0]:
            if waiter.read_record():
                waiter.publish_recipe()
            continue
        link, _ = listener.accept()
        # With a fork between, the supervisor collects the one that attends.
        between = os.fork()
        if between == 0 and os.fork() == 0:
            listener.close()
            waiter.record.close()
            try:
                return waiter.attend(link)
            except BaseException:
                os._exit(1)
        if between == 0:
            os._exit(0)
        link.close()
        os.waitpid(between, 0)
