"""The registers with a fixed meaning, and the machine's limits. Booleans are 0 or all bits set."""

X, Y, Z, W = range(4)
TRUE = 0xFFFFFFFF

# Vertex inputs: v0-v15 are the generic attributes, v16-v31 the conventional ones.
ATTRIBUTES = 32
VERTEX_IDS = 32  # x: vertex id, y: instance id
VERTEX_INPUTS = 33

# Vertex outputs.
POSITION = 0
POINT_AND_EDGE = 1  # x: point size, y: edge flag as a float (0 hides the edge)
LAYER = Z  # of POINT_AND_EDGE, from a geometry program: an integer
CLIP_DISTANCES = 2  # o2 and o3: distances 0-7

# Fragment input vN is vertex output oN.
FIRST_VARYING = 4
VARYINGS = 40
VERTEX_OUTPUTS = FRAGMENT_INPUTS = FIRST_VARYING + VARYINGS

# Geometry inputs. Output oN of the primitive's vertex k is v(FIRST_CORNER + 44 k + N).
PRIMITIVE_NUMBER = 0  # x: how many primitives of the instance came before
FIRST_CORNER = 1
INPUT_CORNERS = 1, 2, 3, 4, 6  # 4 and 6 are lines and triangles with their neighbours
MAX_EMITTED = 256  # vertices, for one input primitive

# Fragment inputs.
FRAG_COORD = 0  # lower-left origin, half-integer centres
PRIMITIVE = 1  # x: front facing, y: primitive id, z: point s, w: point t (0 at the top)
# Lines: pixels along the line, signed pixels across it, its length, and pixels along the major
# axis since the strip began. Points: (size, 0, 0, 0).
FOOTPRINT = 2

# Fragment outputs: o0-o7 are the colours.
COLORS = 8
SECOND_COLOR = 8  # the second source of dual-source blending
DEPTH = 9  # x only
FRAGMENT_OUTPUTS = 10

MAX_TEMPORARIES = 16384
MAX_CONSTANTS = 16384
MAX_TABLE = 65536
MAX_ARRAY_ELEMENTS = 4096  # of all a program's arrays together
MAX_SAMPLERS = 64
MAX_BLOCKS = 64
MAX_INSTRUCTIONS = 1 << 18
MAX_NESTING = 100
MIN_TEXEL_OFFSET, MAX_TEXEL_OFFSET = -8, 7
