"""Keeping small dense products on one thread, whatever the calling script allows."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from petsc4py import PETSc

# Symbols are also looked up in what PETSc links to: the OpenMP that MUMPS and OpenBLAS share.
_LINKED = ctypes.CDLL(PETSc.__file__)
_allowed = getattr(_LINKED, "omp_get_max_threads", lambda: 1)


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit OpenMP for a while. More threads would wait for each other, at twice the cost."""
    allowed = _allowed()
    if allowed > 1:
        _LINKED.omp_set_num_threads(1)
    try:
        yield
    finally:
        if allowed > 1:
            _LINKED.omp_set_num_threads(allowed)
