"""Compile the one kernel source once for each instruction set, and the helper that holds a table's rows.

Set LIKELTD_BOUNDS_CHECKS=1 to build with Cython's bounds checks on.
"""

import os
import sysconfig

from Cython.Build import cythonize
from setuptools import Extension, setup

PLATFORM = sysconfig.get_platform()
MSVC = PLATFORM.startswith("win")
FLAGS = ["/O2"] if MSVC else ["-O3", "-g0", "-ffp-contract=fast", "-fno-math-errno", "-fno-wrapv"]
CHECKED = os.environ.get("LIKELTD_BOUNDS_CHECKS") == "1"

TARGETS: dict[str, list[str]] = {"baseline": []}
if PLATFORM.endswith("x86_64") and not MSVC:
    TARGETS["avx2"] = ["-mavx2", "-mfma"]
if PLATFORM == "linux-x86_64":
    TARGETS["avx512"] = ["-mavx512f", "-mavx512dq", "-mfma"]


def kernels(target: str) -> Extension:
    extension = Extension(
        f"likeltd._core._{target}",
        ["likeltd/_core/kernels.pyx"],
        extra_compile_args=FLAGS + TARGETS[target],
    )
    directives = {
        "language_level": 3,
        "boundscheck": CHECKED,
        "initializedcheck": CHECKED,
        "wraparound": False,
        "cdivision": True,
        "auto_pickle": False,
    }
    folder = f"build/{target}{'-checked' if CHECKED else ''}"
    return cythonize([extension], build_dir=folder, compiler_directives=directives)[0]


packed = cythonize("likeltd/formats/_packed.pyx", build_dir="build/formats")
setup(ext_modules=[*map(kernels, TARGETS), *packed], options={"build_ext": {"parallel": len(TARGETS)}})
