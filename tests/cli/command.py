"""Runs the `softgl` command in this process."""

import contextlib
import io
from typing import NamedTuple

from softgl.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


def softgl(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as end:
            status = end.code
    return Result(status, out.getvalue(), err.getvalue())


def refusal(*arguments):
    """The one line that the command fails with."""
    result = softgl(*arguments)
    assert result.status != 0
    (line,) = result.err.splitlines()
    return line
