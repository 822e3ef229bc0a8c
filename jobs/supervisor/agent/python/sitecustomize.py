"""Python runs this at start-up, because the supervisor has put this folder on PYTHONPATH.

It runs the program's own sitecustomize, and then installs the hook. Every version of Python can read
this file, and one that cannot load the hook runs the program without it.
"""

import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))

try:
    import _jobkit_hook

    STARTS_WARM = os.path.exists(os.path.join(FOLDER, "warm", "fresh"))
    WAITS = STARTS_WARM and sys.argv[:2] == ["-c", "--jobkit-waiter"]
    if STARTS_WARM:
        import _jobkit_warm
    if WAITS:
        import _jobkit_waiter  # noqa: F401 (its command line calls it)
except Exception:
    HAS_HOOK = False
else:
    HAS_HOOK = True

sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]

# In a container with no PYTHONPATH, a script's PYTHONPATH=$PYTHONPATH:/app leaves an empty entry,
# which means the working folder. This folder has taken that entry's place.
if os.environ.get("PYTHONPATH") != FOLDER and os.path.exists(os.path.join(FOLDER, "only-entry")):
    sys.path.append(os.path.abspath(""))

# Python 2 empties a module once nothing refers to it.
THIS = sys.modules.pop("sitecustomize")
try:
    # If the program has none, Python takes the ImportError as it would without this file.
    __import__("sitecustomize")
finally:
    if HAS_HOOK:
        _jobkit_hook.install()
    if HAS_HOOK and not STARTS_WARM:
        _jobkit_hook.begin()
    elif HAS_HOOK and not WAITS:
        _jobkit_warm.start()
