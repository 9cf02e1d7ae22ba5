"""The files that tools/ writes from gl.xml are current."""

from tools import make_coverage, make_enums, make_signatures


def test_enums_are_current():
    assert make_enums.TARGET.read_text(encoding="utf-8") == make_enums.source()


def test_the_coverage_page_is_current():
    assert make_coverage.TARGET.read_text(encoding="utf-8") == make_coverage.page()


def test_every_entry_point_of_gl_33_is_there():
    groups = make_coverage.groups()
    assert len(groups["3.3 core"]) == 344
    assert make_coverage.missing(groups["3.3 core"] + groups["3.3 compatibility only"]) == []


def test_the_c_signatures_are_current():
    assert make_signatures.TARGET.read_text(encoding="utf-8") == make_signatures.source()
