"""Pictures. The releases are written out here, since a picture may use nothing else."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from dpwidth.present.drawing.picture import save
from dpwidth.present.drawing.style import HEAT

from support.written import grouped, releases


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


def edge(axes, role="area"):
    [patch] = [patch for patch in axes.patches if patch.get_gid() == role]
    return patch.get_path().vertices


def assert_same_corners(drawn, corners):
    gaps = np.linalg.norm(drawn[:, None] - corners, axis=2)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-9


@pytest.mark.parametrize("units", [None, (2, 0.5)])
def test_shapes_are_drawn_in_the_users_units(units):
    found = releases(2, units=units)["outline"]
    axes = found.plot().axes[0]
    assert_same_corners(edge(axes), found.vertices * (units or 1))


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_scaled_slab_is_drawn_where_it_holds_points(size):
    slab = releases(size, units=(2, 0.5, 3)[:size])["slab"]
    axes = Figure().subplots()
    slab.plot(ax=axes)
    if size == 1:
        shown = axes.patches[0].get_bbox().intervalx
        np.testing.assert_allclose(shown, sorted(2 * slab.direction[0] * np.array([0, 1])))
        return
    places = np.random.default_rng(0).uniform(-5, 5, (300, 2))
    held = [float(text.get_text().split("= ")[1]) for text in axes.texts]
    inside = slab.contains(np.column_stack([places, np.tile(held, (300, 1))]))
    assert 10 < inside.sum() < 290
    [band] = [patch for patch in axes.patches if patch.get_fill()]
    assert (band.get_path().contains_points(places) == inside).all()


def test_only_a_thin_shape_gets_the_fattened_frame():
    assert len(releases(2, thinnest=1)["box"].plot().axes) == 1
    _, frame = releases(2, thinnest=0.01)["box"].plot().axes
    assert_same_corners(edge(frame), np.array([[0, -0.01], [4, -0.01], [4, 0.01], [0, 0.01]]))


def test_cells_under_the_noise_are_blank_and_the_rest_in_place():
    density = releases(2, thinnest=1)["density"]
    [mesh] = density.plot().axes[0].collections
    middles = np.array([path.vertices[:4].mean(axis=0) for path in mesh.get_paths()])
    # counts[0, 1] is the low half of the thin axis and the high half of the long one.
    np.testing.assert_allclose(middles @ density.box.axes.T, [[-0.5, 1], [0.5, 1]])
    full, faint = mesh.get_facecolor()[:, :3].sum(axis=1)
    assert full < faint


def test_the_colours_darken_all_the_way():
    greys = HEAT(np.linspace(0, 1, 20))[:, :3] @ [0.2126, 0.7152, 0.0722]
    assert (np.diff(greys) < 0).all()


@pytest.mark.parametrize(("size", "kind"), [(2, "box"), (1, "slab"), (3, "box"), (2, "width")])
def test_the_users_axes_get_the_panel_and_its_warnings(size, kind):
    figure = Figure()
    first, second = figure.subplots(2)
    second.set_title("$x^2$")
    assert releases(size, seeded=True)[kind].plot(ax=first) is figure
    assert any(patch.get_fill() for patch in first.patches)
    assert not second.patches
    assert second.title.get_parse_math()
    assert "NOT PRIVATE" in " ".join(text.get_text() for text in first.texts)


def test_what_is_not_axes_is_refused():
    with pytest.raises(TypeError, match="one Matplotlib Axes, not ndarray"):
        releases(1)["box"].plot(ax=Figure().subplots(2))


def test_threads_draw_alike_and_leave_the_users_settings():
    release = releases(2, names=[r"$\oops{$", "b"], thinnest=1)["density"]
    alone = saved(release, "svg")
    own = {"svg.fonttype": "path", "svg.hashsalt": "mine", "svg.image_inline": False}
    with matplotlib.rc_context(own), ThreadPoolExecutor(3) as threads:
        assert set(threads.map(saved, [release] * 3, ["svg"] * 3)) == {alone}
        assert {name: matplotlib.rcParams[name] for name in own} == own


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


EXTREMES = pytest.mark.parametrize("scale", [1e305, 1e-304])


def places_in_panel(axes, patch):
    """A patch's corners, where the panel is the unit square."""
    return (patch.get_transform() - axes.transAxes).transform(patch.get_path().vertices)


@EXTREMES
@pytest.mark.parametrize("kind", ["slab", "description"])
def test_a_shape_of_extreme_size_is_drawn_like_a_plain_one_in_a_stated_unit(kind, scale):
    release = releases(2, scale=scale)[kind]
    plain, extreme = releases(2)[kind].plot().axes[0], release.plot().axes[0]
    assert any(patch.get_gid() for patch in extreme.patches)
    for usual, drawn in zip(plain.patches, extreme.patches, strict=True):
        places = places_in_panel(extreme, drawn)
        np.testing.assert_allclose(places, places_in_panel(plain, usual), atol=1e-6)
    name, unit = extreme.get_xlabel().split(" / ")
    limits = np.array(extreme.get_xlim()) * (float(unit) / scale)
    assert (name, tuple(limits)) == ("a", pytest.approx(plain.get_xlim()))
    assert extreme.get_xlabel() in words(release)


@EXTREMES
def test_a_width_of_extreme_size_has_its_bar_on_the_log_scale(scale):
    release = releases(2, scale=scale)["width"]
    axes = release.plot().axes[0]
    ends = [bar.get_x() + bar.get_width() for bar in axes.patches]
    assert ends == pytest.approx(np.log10([200**0.5 * scale, scale, 1e-7 * scale]))
    assert axes.get_xlim()[0] < min(ends) < max(ends) < axes.get_xlim()[1]
    assert f"{scale:g}" in words(release)


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_saving_is_repeatable(format, start):
    release = releases(1)["box"]
    first = saved(release, format)
    assert first.startswith(start)
    assert saved(release, format) == first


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


@pytest.mark.parametrize(("size", "kind"), [(2, "box"), (3, "box"), (2, "width")])
def test_groups_are_drawn_on_common_axes_and_noise_is_left_out(size, kind):
    whole = grouped(["$a", "b", "c"], releases(size)[kind], few=["b"])
    host = Figure().subplots()
    whole.plot(ax=host)
    for panels in (whole.plot().axes, host.child_axes):
        assert [axes.get_title("left") for axes in panels] == ["$a", "b", "c"]
        assert len({(axes.get_xlim(), axes.get_ylim()) for axes in panels}) == 1
        filled = [any(patch.get_fill() for patch in axes.patches) for axes in panels]
        assert filled == [True, False, True]
        assert "Too few people" in panels[1].texts[-1].get_text()


@pytest.mark.parametrize("size", [2, 3])
def test_the_users_tex_settings_change_no_word(size):
    release = releases(size)["box"]
    usual = words(release)
    with matplotlib.rc_context({"text.usetex": True, "axes.formatter.use_mathtext": True}):
        assert words(release) == usual
