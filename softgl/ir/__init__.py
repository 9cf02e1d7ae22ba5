"""The optimiser: from what a front end records to an ISA program.

    builder    records a shader as it is written (`code`): variables, loops, exits from any block
    structure  turns those exits into the `if` and `break` that the ISA has
    evaluator  runs the record symbolically, which gives SSA (`graph`) with short loops unrolled
    simplify   folds, rewrites (`rules`) and shares each scalar operation as it is made
    liveness   drops what no output needs
    schedule   orders what is left, and finds how long each value lives
    registers  packs the scalars into four-component registers
    emit       writes the instructions

Nothing is imported here, so that a program found in the cache loads none of it.
"""
