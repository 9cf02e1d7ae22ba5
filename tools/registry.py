"""Read Khronos's gl.xml (Apache-2.0), which the glad2 package ships."""

from functools import cache
from importlib.resources import files
from xml.etree import ElementTree

NEWEST_VERSION = "3.3"

# Extensions whose enums softgl.gl names. Those it reports are in softgl/gl/getters.py.
EXTENSIONS = (
    "GL_ARB_ES2_compatibility",
    "GL_ARB_ES3_compatibility",
    "GL_ARB_fragment_program",
    "GL_ARB_get_program_binary",
    "GL_ARB_texture_filter_anisotropic",
    "GL_ARB_texture_float",
    "GL_ARB_texture_storage",
    "GL_ARB_vertex_program",
    "GL_EXT_texture_filter_anisotropic",
    "GL_KHR_debug",
)


@cache
def registry() -> ElementTree.Element:
    return ElementTree.fromstring((files("glad") / "files" / "gl.xml").read_bytes())


def versions() -> list[ElementTree.Element]:
    """The desktop GL versions up to the one that softgl implements, oldest first."""
    features = registry().findall("feature[@api='gl']")
    return [feature for feature in features if feature.attrib["number"] <= NEWEST_VERSION]


def extension(name: str) -> ElementTree.Element:
    return registry().findall(f"extensions/extension[@name='{name}']")[0]


def names(
    feature: ElementTree.Element, kind: str, action: str = "require", profile: str = "compatibility"
) -> list[str]:
    """The "enum" or "command" names that a version or extension requires (or removes)."""
    return [
        item.attrib["name"]
        for block in feature.findall(action)
        if block.get("api", "gl") == "gl"
        if action == "remove" or block.get("profile", profile) == profile
        for item in block.findall(kind)
    ]
