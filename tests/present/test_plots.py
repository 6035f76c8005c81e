"""Pictures. The releases are written out here, since a picture may use nothing else."""

import io
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from dpwidth.present.drawing.picture import save
from dpwidth.releases import Box, Density, Description, Diameter, Fattening, Outline, Slab, Width
from dpwidth.terms.bounds import Domain


def releases(size, names="abcdef", scale=1.0, seeded=False):
    domain = Domain.checked(dict.fromkeys(names[:size], (-5 * scale, 5 * scale)))
    terms = {"domain": domain, "epsilon": 0.7, "gamma": 0.05, "beta": 0.001, "outliers": 0}
    terms |= {"by_person": True, "seeded": seeded}
    claim = {"max_outside": 1234, "resolution": 1e-7 * scale, **terms}
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))[0]
    halves = np.geomspace(0.01, 2, size) * scale
    box = Box(axes=axes, low=-halves, high=halves, **claim)
    found = {
        "width": Width(width=scale, method="default", **claim),
        "diameter": Diameter(diameter=4 * scale, **claim),
        "slab": Slab(direction=axes[0], low=0.0, high=scale, method="default", **claim),
        "box": box,
        "fattening": Fattening.of(box),
    }
    if size == 2:
        found["outline"] = Outline(vertices=box.corners[:3], max_outside=1234, box=box, **terms)
        found["density"] = Density(counts=np.array([[-3, 90], [0, 7]]), noise=4.0, box=box, **terms)
    parts = {name: found.get(name) for name in ("box", "diameter", "outline", "density")}
    return found | {"description": Description(count=9000, count_error=30, **parts, **terms)}


def saved(release, format):
    save(release, file := io.BytesIO(), format)
    return file.getvalue()


def words(release):
    texts = ElementTree.fromstring(saved(release, "svg")).iterfind(".//{*}text")
    return " ".join("".join(text.itertext()) for text in texts)


@pytest.mark.parametrize(
    ("size", "kind"),
    [*((2, kind) for kind in releases(2)), (1, "slab"), (1, "box"), (3, "slab"), (4, "box")],
)
def test_every_picture_states_its_guarantee(size, kind):
    text = words(releases(size)[kind])
    assert "ε = 0.7 for each person" in text
    assert "1,234 people" in text
    assert "NOT PRIVATE" not in text


def test_a_seeded_picture_claims_no_privacy():
    text = words(releases(2, seeded=True)["width"])
    assert "NOT PRIVATE" in text
    assert "Differentially private" not in text


def test_shapes_are_drawn_where_they_are():
    found = releases(2)["description"]
    own, fattened = found.plot().axes[:2]
    np.testing.assert_allclose(own.patches[0].get_xy()[:4], found.box.corners)
    np.testing.assert_allclose(own.patches[1].get_xy()[:3], found.outline.vertices)
    np.testing.assert_allclose(fattened.patches[1].get_xy()[:3], [[-1, -1], [1, -1], [1, 1]])
    # counts[0, 1] is the low half of the thin axis and the high half of the long one.
    mesh = fattened.collections[0]
    assert mesh.get_array()[0, 1] == 90
    assert mesh.get_coordinates()[:2, 1:].mean(axis=(0, 1)).tolist() == [-0.5, 0.5]


def test_six_columns_get_a_panel_a_pair_with_the_shadow_of_the_box():
    box = releases(6)["box"]
    panels = box.plot().axes
    assert len(panels) == 15 + 1
    shadow = panels[0].patches[0].get_xy()
    for direction in ([1, 0], [1, 1], [-1, 2]):
        reach = (box.corners[:, :2] @ direction).max()
        assert (shadow @ direction).max() == pytest.approx(reach)


@pytest.mark.parametrize("kind", ["box", "description"])
def test_a_column_name_stays_text(kind):
    text = words(releases(2, names=[r"$\oops{$ <b>&", "_cost\0in $ and $"])[kind])
    assert r"$\oops{$ <b>&" in text
    assert "_cost in $ and $" in text


@pytest.mark.parametrize("scale", [1e305, 1e-304])
@pytest.mark.parametrize("kind", ["width", "slab", "description"])
def test_extreme_sizes_are_drawn(kind, scale):
    assert "1,234 people" in words(releases(2, scale=scale)[kind])


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_saving_is_repeatable_and_leaves_no_settings(format, start):
    release, before = releases(1)["box"], matplotlib.rcParams["text.parse_math"]
    first = saved(release, format)
    assert first.startswith(start)
    assert saved(release, format) == first
    assert matplotlib.rcParams["text.parse_math"] == before


def test_a_notebook_can_show_the_figure():
    assert releases(1)["width"].plot()._repr_png_().startswith(b"\x89PNG")


def test_an_unknown_format_leaves_no_file(tmp_path):
    with pytest.raises(ValueError, match="'png' or 'svg'"):
        save(releases(1)["box"], tmp_path / "box.gif", "gif")
    assert not list(tmp_path.iterdir())


def test_without_matplotlib_the_error_names_the_extra():
    code = "import sys; sys.modules['matplotlib'] = None; import dpwidth.present.drawing.picture"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'dpwidth[plot]'" in run.stderr
