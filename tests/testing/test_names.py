from hypothesis import given
from hypothesis import strategies as st

from softgl.testing import names

awkward = st.text("aA./\\[]+~:<_é\0", max_size=4) | st.text(max_size=300)
identities = st.tuples(awkward, st.none() | awkward, st.integers(1, 3))


def path(parameters, name, number):
    return names.golden_path(f"tests/test_a.py::test_b[{parameters}]", name, number)


def test_plain_names_stay_readable():
    assert (
        str(names.golden_path("t/test_a.py::TestB::test_c", None, 1)) == "t/test_a/TestB.test_c.png"
    )
    assert str(path("4-red", "front", 1)) == "tests/test_a/test_b[4-red]+front.png"
    assert str(path("GL_ONE", None, 2)) == "tests/test_a/test_b[gl_one~e7e8f5d5]++2.png"


@given(identities)
def test_a_golden_stays_in_its_modules_folder(identity):
    golden = path(*identity)
    assert golden.parts[:-1] == ("tests", "test_a")
    assert golden.name.isascii()
    assert not set(golden.name) & set('<>:"\\|?*\0')
    assert len(golden.name) < 230
    assert names.owner_of(golden) == names.stem_of(f"tests/test_a.py::test_b[{identity[0]}]")


@given(st.lists(st.tuples(awkward, st.none() | awkward), unique=True, min_size=20))
def test_different_checks_get_different_files_even_where_case_is_ignored(checks):
    assert len({str(path(*check, 1)).lower() for check in checks}) == len(checks)


def test_a_module_outside_the_root_cannot_leave_the_folder():
    golden = names.golden_path("../../test_a.py::test_b", None, 1)
    assert ".." not in golden.parts
    assert not golden.is_absolute()
