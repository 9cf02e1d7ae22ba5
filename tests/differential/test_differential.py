"""Random cases agree with llvmpipe. `python -m tests.differential.run` draws thousands."""

from itertools import islice

import numpy as np

from tests.differential import cases, run
from tests.differential.scene import Picture

CASES = 200


def test_random_cases_agree(peer):
    disagreements = list(filter(None, islice(run.verdicts(peer), CASES)))
    assert len(disagreements) <= CASES * (1 - run.REQUIRED_SHARE), "\n".join(disagreements)


def test_a_feature_that_is_ignored_is_noticed():
    drawn = ((seed, cases.draw("softgl", seed)) for seed in range(1, 500, len(cases.FAMILIES)))
    seed, whole = next((n, o) for n, o in drawn if "viewport" in o.features and not o.is_blank)
    assert not cases.disagreement(cases.draw("softgl", seed), whole)
    assert cases.disagreement(cases.draw("softgl", seed, ("viewport",)), whole)


def test_values_differ_when_past_the_tolerance_or_not_numbers():
    ours, theirs = (
        np.float32([[0.5], [0.5], [np.nan], [20]]),
        np.float32([[0.55], [0.7], [0], [21]]),
    )
    differing = cases.differing(Picture(ours, 0.1), Picture(theirs, 0.1))
    assert differing.tolist() == [False, True, True, False]
