"""Scenes timed beside llvmpipe. From the root of the checkout: `python -m benchmarks.run`."""
