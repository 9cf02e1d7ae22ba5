"""PyOpenGL 3.1.0, which pyrender pins, lacks the OSMesa names that pyrender imports."""

from typing import Any

from OpenGL import arrays, platform

from softgl.dropin import osmesa


def complete(module: Any) -> None:
    if hasattr(module, "OSMesaCreateContextAttribs"):
        return
    vars(module).update({k: v for k, v in vars(osmesa).items() if k.startswith("OSMESA_")})
    module.OSMesaCreateContextAttribs = platform.createBaseFunction(
        "OSMesaCreateContextAttribs",
        platform.PLATFORM.OSMesa,
        resultType=module.OSMesaContext,
        argTypes=(arrays.GLintArray, module.OSMesaContext),
        argNames=("attribList", "sharelist"),
    )
