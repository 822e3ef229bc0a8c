"""Has a waiting interpreter run this process's program, or else records what such an interpreter should import.

After a warm start this process stays as the program's proxy. It passes signals on, and exits as the program does.
"""

from __future__ import annotations

import marshal
import os
import sys

import _jobkit_hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from socket import socket
    from types import FrameType, ModuleType
    from typing import NoReturn

FOLDER = os.path.join(_jobkit_hook.FOLDER, "warm")
# These differ between ranks or attempts. So do those in the supervisor's file named fresh.
FRESH_NAMES = {
    "RANK", "LOCAL_RANK", "GROUP_RANK", "ROLE_RANK", "NODE_RANK", "CROSS_RANK",
    "WORLD_SIZE", "LOCAL_WORLD_SIZE", "GROUP_WORLD_SIZE", "ROLE_WORLD_SIZE",
    "MASTER_ADDR", "MASTER_PORT", "PWD", "OLDPWD", "SHLVL", "_",
}
FRESH_PREFIXES = ("TORCHELASTIC_", "PET_")
# The kernel passes at most 253 descriptors at once.
MOST_DESCRIPTORS = 250
ANSWER_SECONDS = 10
LIBRARY_FOLDERS = tuple(
    folder + os.sep for folder in sys.path
    if os.path.basename(folder) in ("site-packages", "dist-packages", "lib-dynload") or folder == os.path.dirname(os.__file__)
)


class Cold(Exception):
    """Says why a program or a module is not started warm."""


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def is_fresh(name: str) -> bool:
    return name in FRESH_NAMES or name.startswith(FRESH_PREFIXES)


def read_fresh_names() -> None:
    FRESH_NAMES.update(os.fsdecode(read(os.path.join(FOLDER, "fresh"))).split("\0"))


def file_of(module: object) -> str:
    """Returns a module's file, or nothing."""
    path = vars(module).get("__file__") if hasattr(module, "__dict__") else None
    return path if isinstance(path, str) else ""


def is_library(module: object) -> bool:
    path = file_of(module)
    return not os.path.isabs(path) or path.startswith(LIBRARY_FOLDERS)


def checksum(text: str) -> str:
    """Stands for a text, which may be a secret. Unlike hash, it is the same in every process."""
    return format(int.from_bytes(os.fsencode(text) + b".", "big") % (2**61 - 1), "x")


def first_variables() -> dict[str, str]:
    """Returns the variables that this process was started with, whatever it has changed since."""
    words = os.fsdecode(read("/proc/self/environ")).split("\0")
    return {name: value for name, equals, value in (word.partition("=") for word in words) if equals}


def process_status() -> dict[str, str]:
    lines = read("/proc/self/status").decode(errors="replace").splitlines()
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def surroundings() -> dict[str, str]:
    """Returns what a forked process cannot be given, or what libraries have looked at as they were loaded."""
    status = process_status()
    fields = ("Uid", "Gid", "Groups", "CapEff", "TracerPid", "Cpus_allowed", "Mems_allowed", "Seccomp_filters")
    found = {field: status.get(field, "") for field in fields}
    found["priority"] = str(os.getpriority(os.PRIO_PROCESS, 0))
    found["namespaces"] = " ".join(os.readlink("/proc/self/ns/" + kind) for kind in ("mnt", "net", "user"))
    if os.path.exists("/proc/self/numa_maps"):
        with open("/proc/self/numa_maps", "rb") as maps:
            found["memory policy"] = maps.readline().split()[1].decode()
    return found


def split_command() -> tuple[list[str], list[str]]:
    """Returns the interpreter's options, and the words that name the program: a script, or -m or -c with its value."""
    if not hasattr(sys, "orig_argv"):
        raise Cold("it needs Python 3.10")
    front = sys.orig_argv[1:len(sys.orig_argv) - len(sys.argv) + 1]
    if sys.argv[0] in ("-m", "-c") and front[-2:-1] == sys.argv[:1]:
        return front[:-2], front[-2:]
    if sys.argv[0].endswith((".zip", ".pyz", ".pyc")) or not os.path.isfile(sys.argv[0]) or sys.flags.inspect:
        raise Cold("its program is neither a script, nor given as -m NAME or -c CODE")
    return front[:-1], [os.path.abspath(sys.argv[0])]


def check_start_up() -> None:
    import site

    customized = sys.modules.get("sitecustomize")
    if not is_library(customized) or os.path.exists(os.path.join(site.getusersitepackages(), "usercustomize.py")):
        raise Cold("the program has a sitecustomize or usercustomize of its own")
    if any(os.isatty(descriptor) for descriptor in range(3)):
        raise Cold("it runs on a terminal")


def inherited_descriptors() -> list[int]:
    found = []
    for name in os.listdir("/proc/self/fd"):
        try:
            if os.get_inheritable(int(name)):
                found.append(int(name))
        except OSError:
            pass  # it was the listing's own
    if len(found) > MOST_DESCRIPTORS or not {0, 1, 2} <= set(found):
        raise Cold("it has too many descriptors, or lacks a standard one")
    return found


def open_socket() -> socket:
    # The module socket takes longer to import than all else here.
    raw = __import__("_socket")
    opened: socket = raw.socket(raw.AF_UNIX, raw.SOCK_SEQPACKET)
    opened.setsockopt(raw.SOL_SOCKET, raw.SO_SNDBUF, 1 << 20)
    return opened


def short_path(folder: int, name: str) -> str:
    """Returns a path that fits a socket's address, however long the folder's is."""
    return f"/proc/self/fd/{folder}/{name}"


def ask_waiter(name: str, program: list[str]) -> tuple[socket, int, list[int]]:
    """Returns the link to a waiting interpreter, the pid of the program that it has started, and the descriptors that it has taken."""
    import resource

    descriptors = inherited_descriptors()
    status = process_status()
    request = {
        "program": program,
        "argv": sys.argv,
        "orig_argv": sys.orig_argv,
        "variables": first_variables(),
        "folder": os.getcwd(),
        "path": sys.path,
        "surroundings": surroundings(),
        "descriptors": descriptors,
        "limits": {kind: resource.getrlimit(kind) for kind in range(16)},
        "umask": int(status["Umask"], 8),
        "ignored": int(status["SigIgn"], 16),
        "blocked": int(status["SigBlk"], 16),
        "proxy": os.getpid(),
        "parent": os.getppid(),
    }
    link = open_socket()
    folder = os.open(FOLDER, os.O_RDONLY)
    try:
        link.settimeout(ANSWER_SECONDS)
        link.connect(short_path(folder, name + ".socket"))
        rights = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in descriptors)
        raw = sys.modules["_socket"]
        link.sendmsg([marshal.dumps(request)], [(raw.SOL_SOCKET, raw.SCM_RIGHTS, rights)])
        answer = link.recv(4096).decode()
        if not answer.isdigit():
            raise Cold(answer or "the waiting interpreter has gone")
        return link, int(answer), descriptors
    except BaseException:
        link.close()
        raise
    finally:
        os.close(folder)


def stand_in(link: socket, program: int, descriptors: list[int]) -> NoReturn:
    """Lets the program run, and behaves as that process toward the one that has started this."""
    signal = __import__("_signal")
    kill = sys.modules["posix"].kill

    def pass_on(number: int, _: FrameType | None) -> None:
        _jobkit_hook.quietly(kill, program, number)

    unpassed = {signal.SIGKILL, signal.SIGSTOP, signal.SIGCHLD, signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL}
    for number in signal.valid_signals() - unpassed:
        signal.signal(number, pass_on)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    # A pipe that the program closes must be closed.
    for descriptor in descriptors:
        os.close(descriptor)

    try:
        link.settimeout(None)
        link.send(b"go")
        status = int(link.recv(64))
    except (OSError, ValueError):
        pass_on(signal.SIGKILL, None)
        status = signal.SIGKILL
    if os.WIFSIGNALED(status):
        resource = sys.modules["resource"]
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _jobkit_hook.quietly(signal.signal, os.WTERMSIG(status), signal.SIG_DFL)
        kill(os.getpid(), os.WTERMSIG(status))
    os._exit(os.WEXITSTATUS(status))


class Recorder:
    """Finds no module itself. It writes down each library that is imported, and what the program has changed before that.

    The record is words that end in a NUL, each after a letter for its kind. The file record.go lists them.
    """

    def __init__(self, program: list[str]) -> None:
        self.pid = os.getpid()
        self.path = os.path.join(FOLDER, "records", str(self.pid))
        launches = program[0] != "-m" or program[1].startswith("torch.distributed.")
        self.own_package = "" if launches else program[1].partition(".")[0]
        self.variables = dict(vars(os.environ)["_data"])
        self.folders = set(sys.path)
        self.last_name = ""

    def write(self, words: list[str]) -> None:
        with open(self.path, "ab", buffering=0) as record:
            record.write(b"".join(os.fsencode(word) + b"\0" for word in words))

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        if self.pid == os.getpid():
            _jobkit_hook.quietly(self.record, name)

    def record(self, name: str) -> None:
        # A module that was only looked for is not in sys.modules by now.
        last_name, self.last_name = self.last_name, name
        module = sys.modules.get(last_name)
        words = []
        if module is not None and last_name != name and last_name.partition(".")[0] != self.own_package:
            words.append(("m" if is_library(module) else "u") + last_name)
        now: dict[bytes, bytes] = vars(os.environ)["_data"]
        if now != self.variables:
            changed = {os.fsdecode(key) for key, _ in now.items() ^ self.variables.items()}
            words += [f"v{key}={checksum(os.environ.get(key, ''))}" for key in changed]
            self.variables = dict(now)
        for folder in set(sys.path) - self.folders:
            words.append("s" + os.path.abspath(folder))
            self.folders.add(folder)
        if words:
            self.write(words)

    def forget(self) -> None:
        if self.pid == os.getpid():
            _jobkit_hook.quietly(os.unlink, self.path)


def record_imports(name: str, options: list[str], program: list[str]) -> None:
    import atexit

    recorder = Recorder(program)
    heading = ["n" + name, "x" + sys.executable, "c" + os.getcwd()]
    heading += ["o" + option for option in options]
    heading += ["a" + argument for argument in sys.argv]
    heading += [f"e{key}={value}" for key, value in first_variables().items() if not is_fresh(key)]
    recorder.forget()
    recorder.write(heading)
    atexit.register(recorder.forget)
    sys.meta_path.insert(0, recorder)


def start() -> None:
    """Returns only if the program is to run in this process."""
    why_cold = ""
    try:
        read_fresh_names()
        options, program = split_command()
        check_start_up()
        name = checksum("\0".join([sys.executable, *options, *program]))
        try:
            if os.path.exists(os.path.join(FOLDER, name + ".socket")):
                stand_in(*ask_waiter(name, program))
        finally:
            record_imports(name, options, program)
    except Exception as error:
        why_cold = str(error)
    _jobkit_hook.begin()
    if why_cold:
        _jobkit_hook.send("cold", os.getpid(), why_cold[:1000])
