"""The numba source of the rasterizer. None of it depends on state, so it compiles once."""
