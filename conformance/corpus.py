"""Read case files from a zip archive or a folder."""

from __future__ import annotations

import zipfile
from pathlib import Path

SUFFIXES = (".shader_test", ".vert", ".geom", ".frag", ".txt")


def load(path: Path) -> dict[str, str]:
    """The text of every case by name, in name order, with its line endings as stored."""
    if path.is_dir():
        files = {
            file.relative_to(path).as_posix(): file.read_bytes()
            for file in path.rglob("*")
            if file.is_file()
        }
    else:
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    return {
        name: files[name].decode("utf-8-sig", errors="replace")
        for name in sorted(files)
        if name.lower().endswith(SUFFIXES)
    }
