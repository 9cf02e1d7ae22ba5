"""Machine code: emitting, compiling, caching and loading it."""
