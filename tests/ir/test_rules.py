"""Each rule's two sides agree on numbers: to the bit, or closely if the rule is inexact."""

import math
import random

import pytest

from softgl.ir import rules
from softgl.ir.constants import as_float, floats, fold_scalar
from softgl.ir.graph import Node
from softgl.isa.interface import TRUE
from softgl.isa.opcodes import OPCODES

FLOATS = floats(0.0, 1.0, -1.0, 0.5, 2.0, 3.0, -2.75, 0.3, 7.0, 41.0, -4.0)
POOLS = {
    "f": FLOATS,
    "x": FLOATS,
    "b": (0, TRUE),
    "i": (0, 1, 2, 5, 16, 31, 0x80000000, TRUE - 6, TRUE),
}
POOLS["u"] = POOLS["i"]


def names(pattern, letter):
    """Each name in a pattern, with the type of value that it stands for."""
    if isinstance(pattern, rules.Name):
        yield pattern, "b" if pattern in (rules.p, rules.q) else letter
    elif isinstance(pattern, tuple):
        op, *sources = pattern
        logic = letter == "b" and op in ("AND", "OR", "XOR", "NOT")
        letters = "bb" if logic else OPCODES[op].operands if op in OPCODES else "f"
        for source, inner in zip(sources, letters, strict=False):
            yield from names(source, inner)


def value(pattern, bindings):
    if isinstance(pattern, rules.Name):
        return bindings[pattern.name]
    if not isinstance(pattern, tuple):
        return floats(pattern)[0] if isinstance(pattern, float) else pattern
    op = "DIV" if pattern[0] == "QUOTIENT" else pattern[0]
    return fold_scalar(op, *(value(source, bindings) for source in pattern[1:]))


def accepts(name, bits):
    """Names that ask for a uniform or a varying take any number."""
    varying, uniform = Node("INPUT"), Node("CONST")
    uniform.uniform = True
    return not name.test or any(map(name.test, (bits, varying, uniform)))


def cases(rule):
    chooser = random.Random(0)
    typed = list(names(rule.match, "f"))
    for _ in range(25):
        bindings = {}
        for name, letter in typed:
            pool = [bits for bits in POOLS[letter] if accepts(name, bits)]
            bindings.setdefault(name.name, chooser.choice(pool))
        if rule.match == ("SEL", rules.known, rules.a, rules.b):
            bindings["known"] = TRUE  # the rule before it takes the other case
        replacement = (
            rule.replacement(**bindings) if callable(rule.replacement) else rule.replacement
        )
        yield bindings, value(rule.match, bindings), value(replacement, bindings)


def replacing(rule_list):
    return [rule for rule in rule_list if rule.replacement is not None]


@pytest.mark.parametrize("rule", replacing(rules.EXACT))
def test_exact_rules_keep_the_bits(rule):
    for bindings, before, after in cases(rule):
        assert before == after, bindings


@pytest.mark.parametrize("rule", replacing(rules.INEXACT + rules.FLOATS_ONLY))
def test_inexact_rules_stay_close(rule):
    compared = 0
    for bindings, before, after in cases(rule):
        if rule.match[0] == "POW" and as_float(value(rule.match[1], bindings)) <= 0:
            continue  # GLSL leaves it undefined
        if rule.match[0] in ("FLR", "CEIL", "TRUNC", "FRC", "F2I", "F2U"):
            quotient = fold_scalar("DIV", bindings["a"], bindings["b"])
            before = fold_scalar(rule.match[0], quotient)
        compared += 1
        close = math.isclose(as_float(before), as_float(after), rel_tol=1e-4, abs_tol=1e-6)
        assert before == after or close, bindings
    assert compared > 5
