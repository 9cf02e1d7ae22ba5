"""The fixed-function stages: assemble, clip, set up, bin, cover, test and interpolate.

The modules here describe the data and load the machine code. Those in `kernels` are its numba
source, and are imported only by the process that compiles them.
"""
