"""Draw the small pictures in docs/images, one for each demo: python -m tools.make_gallery"""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]

with tempfile.TemporaryDirectory() as folder:
    for demo in sorted(ROOT.glob("demos/*.py")):
        large = Path(folder, "large.png")
        subprocess.run([sys.executable, demo, "-o", large], check=True)
        small = Image.open(large).reduce(2)
        small.save(ROOT / f"docs/images/{demo.stem}.jpg", quality=90, subsampling=0, optimize=True)
