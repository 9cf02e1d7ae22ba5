import re

import pytest

from softgl.lang.bounds import MAX_MESSAGES
from softgl.lang.compiler import CompileError, compile_shader


def log_of(text):
    with pytest.raises(CompileError) as caught:
        compile_shader(text, "fragment")
    return caught.value.log


def places(text):
    return re.findall(r"^(\d+:\d+\(\d+\)): error: ", log_of(text), re.MULTILINE)


def test_a_message_shows_the_line_and_the_fix():
    assert log_of("varying vec2 uv;\nvoid main() {\n\tfloat depth = uv.z;\n}") == (
        "0:3(19): error: a vec2 has no component 'z'; use x or y\n"
        "  \tfloat depth = uv.z;\n"
        "  \t                 ^\n"
    )


def test_every_wrong_statement_is_reported_and_nothing_that_follows_from_it():
    text = """struct S { flaot x; float y; };
    void main() {
        vec3 a = vec2(1);
        a.x = missing;
        gl_FragColor = vec4(a, missing);
        S s; s.x = 1.0;
        if (1) { s.y = true; }
    }"""
    assert places(text) == ["0:1(12)", "0:3(18)", "0:7(13)", "0:7(24)"]


def test_parsing_goes_on_after_an_error():
    text = """void f(int) ) { return; }
    void main() {
        float a = 1.0
        for (int i = ; i < 2; i++) { a++; }
        if (a > ) { a = 1.0; } else { a = 2.0; }
        a = (1.0;
    }"""
    assert places(text) == ["0:1(13)", "0:3(22)", "0:4(22)", "0:5(17)", "0:6(17)"]


def test_places_follow_line_directives_continuations_and_macros():
    assert places("#version 330\n#line 40 2\nint a = \\\n  true;") == ["2:41(3)"]
    assert places("#define BAD true\n\nint a = BAD;") == ["0:3(9)"]


def test_a_flood_of_errors_is_cut_short():
    assert len(places("void main() {" + "1 = 2;\n" * 1000 + "}")) == MAX_MESSAGES + 1


def test_warnings_stay_in_the_log_of_a_shader_that_compiles():
    log = compile_shader("#extension GL_none : enable\n", "vertex").log
    assert log.startswith("0:1(12): warning: softgl has no extension 'GL_none'")


CLEAN = "#version 330\n#define A \\\n 1\n// note\nvoid main() {\n  int a = A + true;\n}\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("note", "größe ☃ \x85 \u2028"),
        CLEAN + "\0",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert log_of(saved) == log_of(CLEAN)
