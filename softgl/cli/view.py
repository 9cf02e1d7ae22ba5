"""`softgl view`: the model viewer."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from softgl.kit.scripts import Commands, add_show_options


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "view",
        help="show a model, or render it to a file",
        description="Drag to turn, right-drag to pan, scroll to zoom; W shows the wire frame.",
    )
    parser.add_argument(
        "model", nargs="?", type=Path, help="an OBJ, STL, PLY, glTF or GLB file (default: a teapot)"
    )
    parser.add_argument("--up", choices=["y", "z"], help="default: z for STL, y for the rest")
    add_show_options(parser)
    parser.set_defaults(run=_view)


def _view(args: Namespace) -> None:
    from softgl.cli.viewer import view

    view(args)
