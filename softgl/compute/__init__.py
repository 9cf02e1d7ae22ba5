"""General computing on the shader machine: `brook` streams, `cuda` kernels, and `blas` on top."""
