"""Compiled kernels: arrays in, arrays out. The fastest build that this CPU can run is chosen at import.

Set the environment variable LIKELTD_SIMD to `baseline`, `avx2` or `avx512` to choose one yourself.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from likeltd._core import _baseline
from likeltd.errors import InputError

TARGETS = tuple(name for name in _baseline.cpu_targets() if find_spec(f"{__name__}._{name}"))
TARGET = os.environ.get("LIKELTD_SIMD") or TARGETS[-1]
if TARGET not in TARGETS:
    raise InputError(f"LIKELTD_SIMD is {TARGET!r}, but this machine can run only: {', '.join(TARGETS)}.")

if TYPE_CHECKING:
    kernels = _baseline
else:
    kernels = import_module(f"{__name__}._{TARGET}")


@contextmanager
def using(target: str) -> Iterator[None]:
    """Switch the whole process to another build for a while, in order to check it."""
    global kernels
    usual, kernels = kernels, import_module(f"{__name__}._{target}")
    try:
        yield
    finally:
        kernels = usual
