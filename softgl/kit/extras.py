"""Libraries that only some users install."""

from __future__ import annotations

import importlib
from types import ModuleType


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.replace("_", "-")
        raise ModuleNotFoundError(
            f"{purpose} needs {package} (softgl's extra '{extra}'): python -m pip install {package}"
        ) from error
