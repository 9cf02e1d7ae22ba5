"""`softgl shade`: run a fragment shader over the window."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from softgl.kit.scripts import Commands, add_show_options


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "shade",
        help="run a fragment shader, and reload it when it is saved",
        description="The shader is plain GLSL with a main, or Shadertoy's mainImage.",
    )
    parser.add_argument("shader", type=Path, metavar="FILE")
    add_show_options(parser)
    for n in range(4):
        parser.add_argument(
            f"--channel{n}", type=Path, metavar="FILE",
            help=f"iChannel{n}: a picture, or a buffer shader, which sees its own last frame there",
        )  # fmt: skip
    parser.set_defaults(run=_shade)


def _shade(args: Namespace) -> None:
    from softgl.cli.toy import play

    play(args)
