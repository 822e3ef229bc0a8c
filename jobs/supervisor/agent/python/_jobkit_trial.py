"""Imports a module in a waiting interpreter, and finds out whether that could change a program's result."""

from __future__ import annotations

import importlib
import os
import random
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from types import FrameType, ModuleType
from typing import SupportsIndex, overload

from _jobkit_hook import AfterImport
from _jobkit_warm import Cold, checksum, file_of, is_fresh, is_library

# Each process has these generators seeded anew. A module that seeds one, or draws from it, is left cold.
GENERATORS: dict[str, Callable[[ModuleType], object]] = {
    "random": lambda module: module.getstate(),
    "numpy.random": lambda module: (module.get_state()[1].tobytes(), module.get_state()[2]),
    "torch": lambda module: (module.initial_seed(), module.get_rng_state().tolist()),
}
# NumPy draws for the generator above. This part of PyTorch draws the name of an attribute, which processes may share.
HARMLESS_DRAWERS = ("numpy.random", "torch.distributed._composable.contract")


class Dependence:
    """What the imports so far rest on, beyond the variables."""

    on_arguments = False
    on_folder = False
    unseeded: weakref.WeakSet[random.Random] = weakref.WeakSet()


def importer() -> str:
    """Names the module whose import is running."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")) if frame else ""


def is_standard(name: str) -> bool:
    return name.partition(".")[0] in sys.stdlib_module_names


def open_descriptors() -> dict[str, str]:
    paths = {number: "/proc/self/fd/" + number for number in os.listdir("/proc/self/fd")}
    return {number: os.readlink(path) for number, path in paths.items() if os.path.lexists(path)}


def has_threads() -> bool:
    """Reports whether threads are left that a fork would lose. OpenBLAS stops its own before one, and starts them again when needed."""
    if len(os.listdir("/proc/self/task")) == 1:
        return False
    child = os.fork()
    if child == 0:
        os._exit(0)
    os.waitpid(child, 0)
    return len(os.listdir("/proc/self/task")) > 1


def mapped_device() -> str:
    with open("/proc/self/maps") as maps:
        paths = (line.split(maxsplit=5)[-1].strip() for line in maps)
        return next((path for path in paths if path.startswith("/dev/") and not path.startswith("/dev/shm/")), "")


class WatchedArguments(list[str]):
    """Stands in for sys.argv, and notes that it has been read."""

    def __iter__(self) -> Iterator[str]:
        Dependence.on_arguments = True
        return super().__iter__()

    def __len__(self) -> int:
        Dependence.on_arguments = True
        return super().__len__()

    def __contains__(self, word: object) -> bool:
        Dependence.on_arguments = True
        return super().__contains__(word)

    @overload
    def __getitem__(self, position: SupportsIndex) -> str: ...
    @overload
    def __getitem__(self, position: slice) -> list[str]: ...
    def __getitem__(self, position: SupportsIndex | slice) -> str | list[str]:
        Dependence.on_arguments = Dependence.on_arguments or position != 0
        return super().__getitem__(position)


class Trial:
    """One import. Changed has the checksum of each variable that the program had changed before it."""

    def __init__(self, name: str, changed: dict[str, str]) -> None:
        self.name = name
        self.changed = changed
        self.objection = ""
        self.states: dict[str, object] = {}
        self.patches = ExitStack()

    def run(self) -> None:
        """Raises Cold if this interpreter must not be used any further."""
        modules, descriptors = set(sys.modules), open_descriptors()
        differing = sorted(name for name, value in self.changed.items() if checksum(os.environ.get(name, "")) != value)
        with self.patches:
            self.watch_variables(differing)
            self.watch_randomness()
            self.watch_folder()
            importlib.import_module(self.name)

        new = {name: module for name, module in list(sys.modules.items()) if name not in modules}
        for name, module in new.items():
            if not is_library(module):
                self.refuse(f"it imports {name}, which is not an installed library")
            # What compiled code reads cannot be seen.
            if differing and file_of(module).endswith(".so") and not is_standard(name):
                self.refuse(f"the program sets {differing[0]} before it imports {name}")
        for name, state in self.states.items():
            if name in sys.modules and GENERATORS[name](sys.modules[name]) != state:
                self.refuse(f"it seeds or draws from the generator of {name}")
        for number, target in open_descriptors().items():
            if descriptors.get(number) != target:
                self.refuse(f"it keeps {target} open")
        if mapped_device():
            self.refuse(f"it uses {mapped_device()}")
        if has_threads():
            self.refuse("it starts a thread")
        if self.objection:
            raise Cold(self.objection)

    def refuse(self, reason: str) -> None:
        self.objection = self.objection or reason

    def patch(self, owner: ModuleType | type, name: str, before: Callable[..., None]) -> None:
        """Calls a function before each call of an attribute. A module that keeps the patched one calls only the original later."""
        original = getattr(owner, name)
        watching = [before]

        def patched(*arguments: object, **keywords: object) -> object:
            for watcher in watching:
                watcher(*arguments, **keywords)
            return original(*arguments, **keywords)

        setattr(owner, name, patched)
        self.patches.callback(setattr, owner, name, original)
        self.patches.callback(watching.clear)

    def watch_variables(self, differing: list[str]) -> None:
        def read(_: object, key: str | bytes) -> None:
            name = os.fsdecode(key)
            if is_fresh(name) or name in differing:
                self.refuse(f"{importer()} reads {name}")

        self.patch(type(os.environ), "__getitem__", read)
        self.patch(type(os.environ), "__iter__", lambda _: self.refuse(f"{importer()} reads all variables"))

    def watch_randomness(self) -> None:
        def note_state(module: ModuleType) -> None:
            self.states[module.__name__] = GENERATORS[module.__name__](module)

        def drawn(_: int) -> None:
            if not is_standard(importer()) and not importer().startswith(HARMLESS_DRAWERS):
                self.refuse(f"{importer()} draws random bytes")

        def seeded(generator: random.Random, a: object = None, version: int = 2) -> None:
            Dependence.unseeded.discard(generator)
            if a is None:
                Dependence.unseeded.add(generator)

        for name in GENERATORS:
            if name in sys.modules:
                note_state(sys.modules[name])
            else:
                finder = AfterImport(name, note_state)
                sys.meta_path.insert(0, finder)
                self.patches.callback(sys.meta_path.remove, finder)
        self.patch(os, "urandom", drawn)
        self.patch(random, "_urandom", drawn)
        self.patch(random.Random, "seed", seeded)

    def watch_folder(self) -> None:
        def read() -> None:
            Dependence.on_folder = Dependence.on_folder or not is_standard(importer())

        self.patch(os, "getcwd", read)


def seed_anew() -> None:
    """Gives a forked process the randomness of a new one. Python itself does that for the module random."""
    for generator in list(Dependence.unseeded):
        generator.seed()
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.seed()
    if "multiprocessing.process" in sys.modules:
        sys.modules["multiprocessing.process"].current_process().authkey = os.urandom(32)
