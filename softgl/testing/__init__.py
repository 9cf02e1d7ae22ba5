"""Comparing pictures, in any test runner. Under pytest, the `golden` fixture builds on this."""

from softgl.testing.comparison import Comparison, assert_matches, compare
from softgl.testing.golden import Golden

__all__ = ["Comparison", "Golden", "assert_matches", "compare"]
