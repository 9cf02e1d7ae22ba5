import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgl.lang.diagnostics import CompileError, Log
from softgl.lang.lexer import Source
from softgl.lang.preprocessor import preprocess


def run(text):
    return preprocess(Source(text.replace("¶", "\n")), "vertex", Log())


def expand(text):
    return " ".join(token.text for token in run(text).tokens[:-1])


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("#define A 1 + B¶#define B 2¶A", "1 + 2"),
        ("#define A A B¶#define B A¶A", "A A"),
        ("#define F(x) x F¶F(1)(2)", "1 F ( 2 )"),
        ("#define f(a) a*g¶#define g(a) f(a)¶f(2)(9)", "2 * 9 * g"),
        ("#define F(x, y) y x¶F((1, 2), F(3, 4))", "4 3 ( 1 , 2 )"),
        ("#define F(x) [x]¶F¶(¶1¶) F() F", "[ 1 ] [ ] F"),
        ("#define F (x)¶F", "( x )"),
        ("#define F(x) x¶#define G F¶G(1)", "1"),
        ("#define F(x) x¶F(¶#if 0¶1¶#else¶2¶#endif¶)", "2"),
        ("#define P(a, b) a##b¶#define X 1¶P(X, Y) P(, X) P(X, ) P(1, 2) P(<, <)", "XY 1 1 12 <<"),
        ("#define P(a, b, c) a ## b ## c¶P(x, , z)", "xz"),
        ("#define M -¶-M 1", "- - 1"),
        ("#define A 1¶#define A 1 /* again */¶A¶#undef A¶A", "1 A"),
        ("#define A 1 /*¶*/ 2¶A", "1 2"),
        ("#def\\¶ine A b\\¶c¶A // \\¶hidden", "bc"),
        ("#if 0¶$ ' 1.2.3¶#nonsense¶#if¶#endif¶#elif 1¶a¶#elif 1 / 0¶b¶#else¶c¶#endif", "a"),
        ("#define D defined(D) && !defined E¶#if D¶a¶#endif", "a"),
        ("#if 1 || 1 / 0¶a¶#endif", "a"),
        ("#if -7 / 2 == -3 && -7 % 2 == -1 && 010 == 8 && 1 << 2 + 1 == 8¶a¶#endif", "a"),
        ("__LINE__ __FILE__ __VERSION__¶#line 10 3¶__LINE__ __FILE__", "1 0 110 11 3"),
        ("#version 330¶#define N 10¶#line N + 1¶__LINE__ GL_core_profile", "11 1"),
        (
            "/* first */ # version 300 es¶GL_ES __VERSION__ GL_ARB_draw_buffers",
            "1 300 GL_ARB_draw_buffers",
        ),
        ("#¶#pragma anything at all¶0xE+1 1e+1", "0xE + 1 1e+1"),
    ],
)
def test_expansion(text, expanded):
    assert expand(text) == expanded


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("#version 450", "softgl has the versions 110"),
        ("#version 300", "write '#version 300 es'"),
        ("#version 120 core", "write '#version 120'"),
        ("int x;¶#version 120", "must come first"),
        ("#include <a>", "join the files"),
        ("#defin A", "did you mean 'define'"),
        ("#define A 1¶#define A 2", "#undef it first"),
        ("#define A 1+1¶#define A 1 + 1", "#undef it first"),
        ("#define GL_A", "reserved"),
        ("#define __LINE__ 1", "built in"),
        ("#define F(a, a)", "already has a parameter"),
        ("#define F(a,)", "name of a parameter"),
        ("#define F(a) a¶F(1, 2)", "takes 1 argument, not 2"),
        ("#define F(a) a¶F(1", "no closing ')'"),
        ("#define P a ## +¶P", "does not give one token"),
        ("#if 1", "has no #endif"),
        ("#endif", "has no #if"),
        ("#if 1¶#else¶#elif 1¶#endif", "cannot follow #else"),
        ("#if 1 % 0¶#endif", "division by zero"),
        ("#if 1.0¶#endif", "expected an integer"),
        ("#ifdef A B¶#endif", "end of the line"),
        ("#version 100¶#if A¶#endif", "defined(A)"),
        ("#error no  way", "#error no way"),
        ("#extension GL_none : require", "no extension 'GL_none'"),
        ("#extension all : enable", "only 'warn' or 'disable'"),
        ("int x;¶#extension all : warn", "before the first declaration"),
        ("/* open", "no closing '*/'"),
    ],
)
def test_refused_with_the_reason(text, reason):
    with pytest.raises(CompileError) as caught:
        run(text)
    assert reason in caught.value.log


def test_extensions_are_switched_on_and_off():
    language = run("#extension all : disable¶#extension GL_ARB_draw_instanced : warn").language
    assert language.extensions == {"GL_ARB_draw_instanced"}


sums = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*&|^"), inner).map(" ".join),
        inner.map("({})".format),
        inner.map("~ {}".format),
    ),
    max_leaves=8,
)


@given(sums)
def test_conditions_agree_with_python(text):
    assert expand(f"#if ({text}) == {eval(text)}¶same¶#endif") == "same"
