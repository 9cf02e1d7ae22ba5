import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import softgl
from tests.hashed_scenes import hashes, stored


def test_contexts_in_several_threads_draw_at_once():
    with ThreadPoolExecutor(3) as executor:
        assert list(executor.map(lambda _: hashes(), range(6))) == [stored()] * 6


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_starts_threads_of_its_own():
    expected = hashes()
    with multiprocessing.get_context("fork").Pool(1, softgl.set_threads, (2,)) as pool:
        assert pool.apply_async(hashes).get(60) == expected
