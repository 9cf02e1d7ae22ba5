"""Programs in files."""

from __future__ import annotations

import os
from pathlib import Path

from softgl.isa.assembler import assemble
from softgl.isa.binary import MAGIC, MAX_BYTES, decode
from softgl.isa.program import Program
from softgl.isa.span import ProgramError


def load(path: str | os.PathLike[str]) -> Program:
    """The verified program in a binary or an assembly file. Errors name the file."""
    file = Path(path)
    with file.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    try:
        if len(data) > MAX_BYTES:
            raise ProgramError(f"the limit is {MAX_BYTES} bytes")
        if data.startswith(MAGIC) or file.suffix.lower() == ".sgb":
            return decode(data)
        if b"\0" in data:
            raise ProgramError("this is neither a softgl binary nor UTF-8 text")
        return assemble(data.decode(errors="replace"), str(path))
    except ProgramError as error:
        raise (error if error.span else ProgramError(f"{path}: {error}")) from None
