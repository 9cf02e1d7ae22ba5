"""Source to IR: preprocessor, parser, type checker, lowering and linker.

Nothing is imported here, so that a program found in the cache loads none of the compiler.
"""
