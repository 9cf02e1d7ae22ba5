"""From Brook source to kernels that Python can call."""

from __future__ import annotations

import os
from collections.abc import Mapping

from softgl.compute.brook.launching import Reduction, StreamKernel
from softgl.kit.files import read_text
from softgl.lang.brook import find_kernels
from softgl.lang.diagnostics import suggest


class Module:
    """Has an attribute for each kernel and reduction. `module[name]` is the same."""

    def __init__(self, kernels: Mapping[str, StreamKernel]) -> None:
        vars(self).update(kernels)

    def __getattr__(self, name: str) -> StreamKernel:
        known = ", ".join(vars(self))
        raise AttributeError(
            f"there is no kernel '{name}' among {known}{suggest(name, vars(self))}"
        )

    def __getitem__(self, name: str) -> StreamKernel:
        kernel: StreamKernel = vars(self)[name]
        return kernel

    def __repr__(self) -> str:
        return f"<Brook module: {', '.join(vars(self))}>"


def compile(source: str | os.PathLike[str]) -> Module:
    """Compiles text, or the file at a Path, but not its host code. Raises CompileError."""
    if not isinstance(source, (str, os.PathLike)):
        raise TypeError(f"source must be a str or a Path, not {type(source).__name__}")
    text, name = (source, "brook") if isinstance(source, str) else (read_text(source), str(source))
    kernels = find_kernels(text, name)
    return Module({n: (Reduction if k.reduces else StreamKernel)(k) for n, k in kernels.items()})
