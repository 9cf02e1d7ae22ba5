"""EGL's constants, from Khronos's egl.xml without their prefix, and softgl's configurations."""

from softgl import device

SUCCESS, BAD_ALLOC, BAD_ATTRIBUTE, BAD_CONFIG, BAD_CONTEXT = 0x3000, 0x3003, 0x3004, 0x3005, 0x3006
BAD_DISPLAY, BAD_MATCH = 0x3008, 0x3009
BAD_NATIVE_WINDOW, BAD_PARAMETER, BAD_SURFACE = range(0x300B, 0x300E)
BUFFER_SIZE, ALPHA_SIZE, BLUE_SIZE, GREEN_SIZE, RED_SIZE = range(0x3020, 0x3025)
DEPTH_SIZE, STENCIL_SIZE, CONFIG_CAVEAT, CONFIG_ID = range(0x3025, 0x3029)
MAX_PBUFFER_HEIGHT, MAX_PBUFFER_PIXELS, MAX_PBUFFER_WIDTH = range(0x302A, 0x302D)
NATIVE_VISUAL_TYPE, SAMPLES, SAMPLE_BUFFERS = 0x302F, 0x3031, 0x3032
SURFACE_TYPE, TRANSPARENT_TYPE, NONE = 0x3033, 0x3034, 0x3038
COLOR_BUFFER_TYPE, RENDERABLE_TYPE, CONFORMANT = 0x303F, 0x3040, 0x3042
VENDOR, VERSION, EXTENSIONS, HEIGHT, WIDTH = range(0x3053, 0x3058)
BACK_BUFFER, RENDER_BUFFER, CLIENT_APIS, RGB_BUFFER = 0x3084, 0x3086, 0x308D, 0x308E
CONTEXT_CLIENT_TYPE, CONTEXT_MAJOR_VERSION, OPENGL_API = 0x3097, 0x3098, 0x30A2
CONTEXT_MINOR_VERSION, CONTEXT_OPENGL_PROFILE_MASK, DEVICE_EXT = 0x30FB, 0x30FD, 0x322C
PBUFFER_BIT, OPENGL_BIT, CORE_PROFILE_BIT, DONT_CARE = 1, 8, 1, -1

_COMMON = {
    **dict.fromkeys(range(BUFFER_SIZE, CONFORMANT), 0),
    **dict.fromkeys((RED_SIZE, GREEN_SIZE, BLUE_SIZE, ALPHA_SIZE, STENCIL_SIZE), 8),
    **dict.fromkeys((CONFIG_CAVEAT, NATIVE_VISUAL_TYPE, TRANSPARENT_TYPE), NONE),
    **dict.fromkeys((MAX_PBUFFER_WIDTH, MAX_PBUFFER_HEIGHT), device.MAX_SIZE),
    **dict.fromkeys((RENDERABLE_TYPE, CONFORMANT), OPENGL_BIT),
    BUFFER_SIZE: 32,
    DEPTH_SIZE: 24,
    MAX_PBUFFER_PIXELS: device.MAX_SIZE**2,
    SURFACE_TYPE: PBUFFER_BIT,
    COLOR_BUFFER_TYPE: RGB_BUFFER,
}
CONFIGS = {
    1: _COMMON | {CONFIG_ID: 1},
    2: _COMMON | {CONFIG_ID: 2, SAMPLES: len(device.SAMPLE_PLACES), SAMPLE_BUFFERS: 1},
}
"""By handle, best first."""

_AT_LEAST = (*range(BUFFER_SIZE, CONFIG_CAVEAT), SAMPLES, SAMPLE_BUFFERS)
_MASKS = SURFACE_TYPE, RENDERABLE_TYPE, CONFORMANT
_EXACT = CONFIG_ID, COLOR_BUFFER_TYPE


def matching(wanted: dict[int, int]) -> list[int]:
    """What is not mentioned does not matter, though EGL would assume a window and OpenGL ES."""

    def suits(config: dict[int, int], name: int, value: int) -> bool:
        if name in _MASKS:
            return config[name] & value == value
        if name in _AT_LEAST:
            return config[name] >= value
        return name not in _EXACT or config[name] == value

    return [
        handle
        for handle, config in CONFIGS.items()
        if all(value == DONT_CARE or suits(config, name, value) for name, value in wanted.items())
    ]
