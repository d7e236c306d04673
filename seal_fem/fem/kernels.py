"""The cache of compiled forms.

An entry is compiled in a private folder and renamed into place, so that a reader sees all of it or
none: processes may start together, or be killed half-way. Its key is the source that defines the
forms, so loading one builds no UFL.
"""

import hashlib
import importlib.util
import json
import os
import platform
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import _cffi_backend  # noqa: F401  Loaded with the other libraries, and not by the first solve.
import dolfinx
import platformdirs  # noqa: F401  Likewise.

from seal_fem.errors import SolveError
from seal_fem.files import cache_folder

_PACKAGE = Path(__file__).parent.parent
_SOURCES = ("fem/forms.py", "fem/elements.py", "materials/hyperelastic.py")
# No -march=native: nodes with different processors may share the cache.
# No -ffast-math: an inverted element must still give NaN.
_FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fno-signed-zeros"]
_FLAGS += ["-fassociative-math", "-freciprocal-math"]
_LOCK_PATIENCE_S = 300

compile_cpu_s = 0.0  # spent compiling in this process


def cpu_clock() -> float:
    """Return the processor time of this process, without what it has spent compiling."""
    return time.process_time() - compile_cpu_s


def writable_cache_folder() -> Path:
    """Return `cache_folder`, or a private temporary one if that cannot be written."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        if os.access(cache_folder(), os.W_OK):
            return cache_folder()
    spare = Path(tempfile.gettempdir()) / f"seal_fem-{os.getuid()}"
    spare.mkdir(mode=0o700, exist_ok=True)
    # What is there gets run, so it must not be another user's.
    return spare if spare.lstat().st_uid == os.getuid() else Path(tempfile.mkdtemp())


@cache
def kernels(build: Callable[..., list[Any]], *arguments: Any) -> list[int]:
    """Return the addresses of what `build(*arguments)` gives, compiling it if need be.

    That is either forms, or pairs of an expression and the points at which to evaluate it.
    """
    recipe = [build.__name__, repr(arguments), dolfinx.__version__, platform.machine(), *_FLAGS]
    digest = hashlib.sha256("".join([*recipe, sys.implementation.cache_tag]).encode())
    for source in _SOURCES:
        digest.update((_PACKAGE / source).read_bytes())
    entry = cache_folder() / f"{build.__name__}-{digest.hexdigest()[:20]}"
    if not _is_whole(entry):
        entry = writable_cache_folder() / entry.name
        _compile_once(entry, lambda: build(*arguments))
    index = json.loads((entry / "forms.json").read_text(encoding="utf-8"))
    spec = importlib.util.spec_from_file_location(index["module"], entry / index["file"])
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    ffi = module.ffi
    return [int(ffi.cast("uintptr_t", ffi.addressof(module.lib, name))) for name in index["forms"]]


def _is_whole(entry: Path) -> bool:
    """A cluster's scratch space is purged file by file."""
    return os.access(entry / "forms.json", os.R_OK) and any(entry.glob("*.so"))


def _compile_once(entry: Path, build: Callable[[], list[Any]]) -> None:
    global compile_cpu_s
    started = time.process_time()
    import filelock

    # The lock only spares work; some cluster file systems have none.
    lock = filelock.FileLock(entry.with_suffix(".lock"))
    with suppress(OSError, NotImplementedError):
        lock.acquire(timeout=_LOCK_PATIENCE_S)
    try:
        if not _is_whole(entry):
            shutil.rmtree(entry, ignore_errors=True)
            _compile(entry, build())
    finally:
        lock.release()
        compile_cpu_s += time.process_time() - started


def _compile(entry: Path, forms: list[Any]) -> None:
    from cffi import VerificationError
    from ffcx.codegeneration.jit import compile_expressions, compile_forms

    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=entry.parent))
    try:
        compiler: Any = compile_expressions if isinstance(forms[0], tuple) else compile_forms
        compiled, module, _ = compiler(
            forms, {"scalar_type": "float64"}, draft, cffi_extra_compile_args=_FLAGS
        )
        library = Path(module.__file__).name
        for leftover in draft.iterdir():
            if leftover.is_file() and leftover.name != library:
                leftover.unlink()
        named = {
            module.ffi.addressof(module.lib, name): name
            for name in dir(module.lib)
            if name.startswith(("form_", "expression_"))
        }
        names = [named[module.ffi.addressof(each)] for each in compiled]
        index = {"module": module.__name__, "file": library, "forms": names}
        (draft / "forms.json").write_text(json.dumps(index), encoding="utf-8")
        draft.chmod(0o755)
        with suppress(OSError):  # Another process got there first.
            draft.rename(entry)
    except VerificationError as error:
        raise SolveError(f"the C compiler failed ({error}); run `seal-fem doctor`") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
