"""Print each demo's frames a second at 960 x 540: python -m benchmarks.demos

A frame is all of the demo's loop, and reading the pixels. Where there is a display (xvfb-run makes
one), a second column has the rate in a window, with no cap.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

DEMOS = Path(__file__).parents[1] / "demos"
FRAMES = 240


def rate(demo: Path, folder: str, *options: str) -> str:
    command = [sys.executable, demo, "--frames", str(FRAMES), *options]
    output = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    return "-" if "No window" in output else re.findall(r"([\d.]+) frames a second", output)[0]


def main() -> None:
    print(f"{'demo':14}{'off screen':>12}{'window':>10}")
    with tempfile.TemporaryDirectory() as folder:
        for demo in [DEMOS / f"{name}.py" for name in sys.argv[1:]] or sorted(DEMOS.glob("*.py")):
            off_screen = rate(demo, folder, "-o", "last.png", "--fps", "60")
            print(
                f"{demo.stem:14}{off_screen:>12}{rate(demo, folder, '--fps', '10000'):>10}",
                flush=True,
            )


if __name__ == "__main__":
    main()
