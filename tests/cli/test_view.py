import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from softgl.kit.models.loading import load_model
from tests.cli.command import refusal, softgl

SQUARES = """v -1 -1 0
v 0 -1 0
v 0 1 0
v -1 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
mtllib looks.mtl
usemtl flag
f 1/1 2/2 3/3 4/4
v 0.2 -1 0
v 1 -1 0
v 1 1 0
usemtl green
f 5 6 7
"""
LOOKS = "newmtl flag\nKd 0 0 0\nmap_Kd maps\\the flag.png\nnewmtl green\nKd 0 1 0\n"
FLAG = np.repeat([[(255, 0, 0)], [(0, 0, 255)]], 8, axis=0).astype(np.uint8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("maps").mkdir()
    Image.fromarray(FLAG).save("maps/the flag.png")
    Path("looks.mtl").write_text(LOOKS, "utf-8-sig")


def view(name, *options):
    result = softgl("view", name, "-o", "out.png", "--size", "96x96", *options)
    assert (result.status, result.err) == (0, "")
    return np.asarray(Image.open("out.png"), int)


def place_of(picture, channel):
    """The mean row and column of the pixels that are plainly red, green or blue."""
    rows, columns = np.nonzero(2 * picture[..., channel] - picture.sum(-1) > 60)
    assert len(rows) > 20
    return rows.mean(), columns.mean()


def test_an_obj_has_its_materials_and_an_upright_texture():
    Path("a.obj").write_text(SQUARES)
    red, green, blue = (place_of(view("a.obj"), channel) for channel in range(3))
    assert red[0] < blue[0]
    assert red[1] < green[1]


@pytest.mark.parametrize(
    "saved",
    [
        SQUARES.replace("\n", "\r\n").encode("utf-8-sig"),
        SQUARES.replace(" ", "\t").replace("\n", "\n  ").encode(),
        SQUARES.replace("\n", " # größe\n").strip().encode("latin-1"),
        SQUARES.replace("1/1 2/2 3/3 4/4", "-4/-4 -3/-3 -2/-2 -1/-1").encode(),
    ],
    ids=["windows", "tabs", "comments", "relative"],
)
def test_an_obj_is_the_same_however_it_was_saved(saved):
    Path("a.obj").write_text(SQUARES)
    Path("B.OBJ").write_bytes(saved)
    assert np.array_equal(view("B.OBJ"), view("a.obj"))


@pytest.mark.parametrize(
    ("whole", "cut"),
    [
        ("f 1 2 3 4 5", "f 1 2 4\nf 2 3 4\nf 1 4 5"),
        ("f 3 4 1 2\nf 1 4 5", "f 1 2 4\nf 2 3 4\nf 1 4 5"),
    ],
)
def test_a_concave_polygon_keeps_its_notch(whole, cut):
    corners = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 0.5 0\nv 0 2 0\n"
    Path("whole.obj").write_text(corners + whole)
    Path("cut.obj").write_text(corners + cut)
    assert np.abs(view("whole.obj") - view("cut.obj")).max() <= 1


NOTCHED = np.float32([(0, 0, 0), (2, 0, 0), (2, 2, 0), (1, 0.5, 0), (0, 2, 0), (1, 0, 0)])


def write_ply(polygons, binary, extras):
    """Polygon `n` has a red of `n`."""
    vertices = np.hstack([NOTCHED, *[np.tile(np.float32([0, 0.6, 0.8]), (6, 1))] * bool(extras)])
    header = [
        f"ply\nformat {'binary_little_endian' if binary else 'ascii'} 1.0\nelement vertex 6",
        *(f"property float {name}" for name in ["x", "y", "z", *extras]),
        f"element face {len(polygons)}\nproperty list uchar uchar vertex_indices",
        *(f"property uchar {name}" for name in ("red", "green", "blue")),
        "end_header\n",
    ]
    faces = [[len(polygon), *polygon, n, 0, 0] for n, polygon in enumerate(polygons)]
    text = "".join(" ".join(map(str, row)) + "\n" for row in [*vertices, *faces])
    body = vertices.tobytes() + b"".join(map(bytes, faces)) if binary else text.encode()
    Path("a.ply").write_bytes("\n".join(header).encode() + body)


@pytest.mark.parametrize("extras", [(), ("nx", "ny", "nz")])
@pytest.mark.parametrize(
    ("polygons", "binary"),
    [
        ([(2, 3, 4, 0, 1)], False),
        ([(2, 3, 4, 0, 1), (4, 0, 1, 2, 3)], True),
        ([(0, 1, 2, 4), (2, 3, 4, 5)], True),
        ([(4, 0, 5, 1, 2, 3), (0, 1, 2), (4, 5, 2, 3), (0, 1, 2, 4), (2, 3, 4, 0, 1)], False),
    ],
)
def test_the_triangles_of_a_ply_have_the_area_of_their_polygon(polygons, binary, extras):
    write_ply(polygons, binary, extras)
    (part,) = load_model("a.ply")
    a, b, c = part.vertices[part.faces].transpose(1, 0, 2)
    areas = np.abs(np.cross(b - a, c - a)[:, 2])
    reds = np.rint(255 * part.colors[part.faces[:, 0], 0]).astype(int)
    outlines = (NOTCHED[list(polygon)] for polygon in polygons)
    expected = [abs(np.cross(each, np.roll(each, 1, 0))[:, 2].sum()) for each in outlines]
    assert np.bincount(reds, areas).tolist() == expected
    assert np.allclose(part.normals, (0, 0.6, 0.8)) if extras else part.normals is None


@pytest.mark.parametrize("extents", [(9, 1, 1), (1, 9, 1), (5, 5, 5)])
def test_a_model_fills_the_picture_and_stays_in_it_as_it_turns(extents):
    trimesh.creation.box(extents).apply_translation((50, 60, 70)).export("a.stl")
    pictures = np.array([view("a.stl", "--time", n / 2) for n in range(12)])
    covered = (pictures != pictures[0, 0, 0]).any((0, 3))
    assert 2 <= min(np.argwhere(covered).min(), 95 - np.argwhere(covered).max()) <= 5


def test_every_format_gives_the_same_flat_faces(golden):
    for kind in "stl", "ply", "obj", "glb":
        trimesh.creation.box((1, 2, 3)).export(f"box.{kind}")
        golden.check(view(f"box.{kind}", "--up", "y"), "box", levels=1)


@pytest.mark.parametrize("kind", ["vertex", "face", "point"])
def test_a_ply_has_its_colours(kind):
    ball = trimesh.creation.icosphere(2)
    where = ball.triangles_center if kind == "face" else ball.vertices
    colors = np.where(where[:, 1:2] > 0, (255, 0, 0), (0, 0, 255))
    if kind == "point":
        ball = trimesh.PointCloud(ball.vertices, colors)
    else:
        setattr(ball.visual, f"{kind}_colors", colors)
    ball.export("ball.ply")
    picture = view("ball.ply")
    assert place_of(picture, 0)[0] + 20 < place_of(picture, 2)[0]


def test_a_gltf_has_its_scene_graph_texture_and_transparency(golden):
    def card(**material):
        corners = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
        looks = trimesh.visual.TextureVisuals(
            corners[:, :2], trimesh.visual.material.PBRMaterial(**material)
        )
        return trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3]], visual=looks)

    move = trimesh.transformations.translation_matrix
    holed = np.dstack([FLAG, np.where(np.arange(16) // 4 == 1, 0, 255)[:, None]]).astype(np.uint8)
    scene = trimesh.Scene()
    glass = card(baseColorFactor=(0, 255, 0, 128), alphaMode="BLEND")
    scene.add_geometry(glass, transform=move((0.7, 0.4, 0.4)))
    flag = card(baseColorTexture=Image.fromarray(holed), alphaMode="MASK")
    scene.add_geometry(flag, node_name="first", geom_name="flag")
    scene.graph.update("second", "first", matrix=move((1.2, 0, 0)), geometry="flag")
    scene.export("scene.glb")
    golden.check(view("scene.glb"))


def test_a_missing_texture_is_told_and_the_rest_is_drawn():
    Path("a.obj").write_text(SQUARES)
    Path("maps/the flag.png").unlink()
    result = softgl("view", "a.obj", "-o", "out.png", "--size", "96x96")
    assert result.status == 0
    assert "the flag.png' is not in its folder" in result.err


@pytest.mark.parametrize("kind", ["stl", "ply", "glb", "obj"])
@pytest.mark.parametrize("damage", ["empty", "noise", "cut"])
def test_a_broken_file_gets_one_line(kind, damage):
    whole = trimesh.creation.icosphere(1).export(file_type=kind)
    whole = whole.encode() if isinstance(whole, str) else whole
    noise = np.random.default_rng(0).bytes(500)
    cut = whole[:40] + whole[len(whole) // 2 :] if kind == "obj" else whole[: len(whole) * 3 // 4]
    Path(f"bad.{kind}").write_bytes({"empty": b"", "noise": noise, "cut": cut}[damage])
    assert refusal("view", f"bad.{kind}", "-o", "out.png").startswith(f"softgl: bad.{kind}: ")
    assert not Path("out.png").exists()


def test_a_text_ply_may_have_any_line_ends_but_must_be_whole():
    lines = trimesh.creation.box().export(file_type="ply", encoding="ascii").splitlines()
    Path("a.ply").write_bytes(b"\n".join(lines))
    Path("b.ply").write_bytes(b"\r".join(lines))
    assert np.array_equal(view("a.ply"), view("b.ply"))
    Path("a.ply").write_bytes(b"\n".join(lines[:-1]))
    assert "19 of its 20 rows" in refusal("view", "a.ply", "-o", "out.png")


def test_a_missing_file_format_or_library_is_named(monkeypatch):
    assert refusal("view", "gone.obj") == "softgl: gone.obj: No such file or directory"
    assert ".obj, .stl" in refusal("view", "looks.mtl")
    Path("a.obj").write_text(SQUARES)
    monkeypatch.setitem(sys.modules, "trimesh", None)
    assert refusal("view", "a.obj").endswith("python -m pip install trimesh")
    assert softgl("view", "-o", "out.png", "--size", "32x32").status == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("green", "grün"), ("green", "Material  #2"), ("maps", "MAPS"), ("the flag", "thé flag"),
        ("map_Kd", "map_Kd -s 1 1 1 -clamp off"), (".png", ".png # old"),
        ("maps\\the flag.png", '"maps/the flag.png"'),
    ],
)  # fmt: skip
def test_materials_are_the_same_however_they_were_saved(old, new):
    Path("a.obj").write_text(SQUARES)
    expected = view("a.obj")
    Path("a.obj").write_text(SQUARES.replace(old, new), "latin-1")
    Path("looks.mtl").write_text(LOOKS.replace(old, new), "latin-1")
    assert np.array_equal(view("a.obj"), expected)


def test_a_damaged_texture_is_told():
    Path("a.obj").write_text(SQUARES)
    Path("maps/the flag.png").write_text("version https://git-lfs.github.com/spec/v1")
    assert "is not a picture" in softgl("view", "a.obj", "-o", "out.png", "--size", "8x8").err


def test_padding_and_an_old_comment_do_not_spoil_a_binary_file():
    stl, ply = (trimesh.creation.box().export(file_type=kind) for kind in ("stl", "ply"))
    Path("a.stl").write_bytes(stl + bytes(7))
    Path("a.ply").write_bytes(ply.replace(b"comment", "comment größe".encode("latin-1")))
    assert np.abs(view("a.stl", "--up", "y") - view("a.ply")).max() <= 1
