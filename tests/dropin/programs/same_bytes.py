"""Random cases give the same bytes through PyOpenGL and the table as through softgl.gl."""

import sys

from tests.differential import cases

for seed in range(int(sys.argv[1])):
    # Under `softgl run`, the backend that calls PyOpenGL is softgl too.
    direct, adapted = cases.draw("softgl", seed), cases.draw("llvmpipe", seed)
    assert not direct.error + adapted.error, f"case {seed}: {direct.error}{adapted.error}"
    for name, picture in direct.pictures.items():
        assert picture.values.tobytes() == adapted.pictures[name].values.tobytes(), (seed, name)
