"""Write softgl/gl/enums.py from Khronos's gl.xml: `python -m tools.make_enums`."""

from pathlib import Path

from tools import registry

TARGET = Path(__file__).parents[1] / "softgl" / "gl" / "enums.py"
HEADER = '''"""OpenGL's constants, from Khronos's gl.xml. tools/make_enums.py writes this."""

'''


def source() -> str:
    values = {
        enum.attrib["name"]: enum.attrib["value"]
        for enum in registry.registry().findall("enums/enum")
        if enum.get("api", "gl") == "gl"
    }
    features = [*registry.versions(), *map(registry.extension, registry.EXTENSIONS)]
    wanted = dict.fromkeys(name for each in features for name in registry.names(each, "enum"))
    return HEADER + "".join(f"{name} = {values[name]}\n" for name in wanted)


if __name__ == "__main__":
    TARGET.write_text(source(), encoding="utf-8")
