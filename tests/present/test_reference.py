"""Intervals, bands and ellipsoids in words, pictures and files, alone and by group."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure
from matplotlib.text import Text

import dpwidth
from dpwidth.cli import main
from dpwidth.present.presenter import presenter
from dpwidth.present.report import parameters
from dpwidth.releases import Band, Ellipsoid, Groups, Interval, from_dict
from dpwidth.releases.groups import Group
from dpwidth.terms.bounds import Domain

TERMS = {"epsilon": 1.0, "gamma": 0.05, "beta": 0.001, "outliers": 0}
TERMS |= {"by_person": False, "seeded": False}
OWN = TERMS | {"max_outside": 90, "coverage": 0.95, "min_coverage": 0.9387}


def interval(*limits, bounds=(0, 1000), log=(), name="v"):
    domain = Domain.checked({name: bounds}, log=log)
    return Interval(domain=domain, limits=domain.projected([np.array(limits, float)])[0], **OWN)


def band(bounds, log, slopes, limits, bulk):
    """From numbers in the columns' units, or their logarithms."""
    domain = Domain.checked(bounds, scale="bounds", log=log)
    units = np.array(domain.scale)
    return Band(
        domain=domain,
        coefficients=slopes * units[:-1] / units[-1],
        limits=np.array(limits) / units[-1],
        bulk=np.array(bulk) / units[:-1, None],
        **OWN,
    )


def ellipsoid(bounds, centre, reaches, r, log=(), **where):
    domain = Domain.checked(bounds, scale=None if where else "bounds", log=log, **where)
    units = np.array(domain.scale or 1.0)
    shape = (np.eye(len(bounds)) * (1 - r) + r) * np.outer(reaches / units, reaches / units)
    [origin] = np.transpose(domain.projected(list(np.array([centre], float).T)))
    matrix = np.linalg.inv(np.linalg.cholesky(shape))
    return Ellipsoid(domain=domain, origin=origin, matrix=matrix, **OWN)


def grouped(releases, by="sex"):
    members = [Group(n, 1000, 20, replace(r, in_group=True)) for n, r in releases.items()]
    few = all(member.release.too_few for member in members)
    return Groups(
        by=by, members=tuple(members), domain=members[0].release.domain, too_few=few, **TERMS
    )


def texts(figure):
    figure.draw_without_rendering()
    return [text.get_text() for text in figure.findobj(Text) if text.get_visible()]


BODY = {"height": (0, 300), "weight": (0, 400)}
LINE = band(BODY, (), [0.91537], [-100.2, -74.3, -36.9], [[170, 10]])
KIDNEY = {"age": (0, 120), "weight": (1, 400), "cr": (5, 2000)}
LAW = band(KIDNEY, ["weight", "cr"], [0.0041, 0.3], np.log([14, 20, 30]), [[50, 15], [4.4, 0.2]])
ELLIPSE = ellipsoid(BODY, [170, 80], np.array([20, 40]), 0.5)
LIVER = {"alt": (1, 5000), "ast": (1, 5000), "bmi": (0, 100)}
SOLID = ellipsoid(LIVER, [20, 25, 27], np.array([np.log(4), np.log(2), 12]), 0.6, ["alt", "ast"])
EACH = [interval(18.87, 27.04, 45.64), LINE, LAW, ELLIPSE, SOLID]
NAMES = ["interval", "line", "law", "ellipse", "solid"]


@pytest.mark.parametrize(
    ("found", "said"),
    [
        (interval(18.87, 27.04, 45.64), "18.8 to 45.7, and the median is 27.0"),
        (interval(150.996, 169, 188.01), "151.0 to 188.0, and the median is 169.0"),
        (interval(8.2, 90, 702.6), "8 to 703, and the median is 90"),
        (interval(0.2996, 1.62, 24.3, bounds=(0.01, 999), log="v"), "0.30 to 25, and the median"),
        (
            interval(0.15, 9, 30, bounds=(0.15, 99)),
            "0.15 to 30.0, and the median is 9.0.\n  The low",
        ),
        (interval(5 - 4e-6, 5, 5 + 4e-6), "5.00000 to 5.00000, and the median is 5.00000"),
        (interval(1e-20, 2e-20, 4e-20, bounds=(0, 1e-18)), "1.00e-20 to 4.00e-20"),
    ],
)
def test_limits_have_the_digits_that_their_width_warrants(found, said):
    assert f"the central 95% of v is {said}" in found.summary()


def test_an_interval_on_a_log_scale_holds_its_own_limits():
    domain = Domain.checked({"v": (0.01, 999)}, log="v")
    for limits in np.sort(np.random.default_rng(0).uniform(-4, 6, (30, 3))):
        found = Interval(domain=domain, limits=limits, **OWN)
        assert found.contains([found.low, found.high, 0, -1]).tolist() == [True, True, False, False]


def test_a_band_is_an_equation():
    said = LINE.summary()
    assert (
        "weight = -74 + 0.915 * height,\n  and the band runs from 26 below it to 38 above" in said
    )
    assert "It says little beyond about height 150 to 190." in said


def test_a_band_on_a_log_scale_is_a_power_law_with_factors():
    said = LAW.summary()
    assert "cr = 20.0 * weight^0.300 * exp(0.0041 * age)," in said
    assert "from 0.70 to 1.50 times it" in said
    assert "Adding 10 to age multiplies cr by 1.042" in said
    assert "Doubling weight multiplies cr by 1.23" in said
    line = 20 * 80**0.3 * np.exp(0.0041 * 60)
    assert LAW.predict({"age": [60, 60], "weight": [80, 0]}) == pytest.approx(
        [line, np.nan], nan_ok=True
    )
    rows = [[60, 80, line * factor] for factor in (0.69, 0.71, 1.49, 1.51, -1)]
    assert LAW.contains(rows).tolist() == [False, True, True, False, False]
    assert LAW.spans == pytest.approx(np.array([[20, 50, 80], np.exp([4, 4.4, 4.8])]))


@pytest.mark.parametrize("log", [(), ["year"], ["y"], ["year", "y"]])
def test_the_printed_equation_is_the_line_even_far_from_zero(log):
    bulk = [[np.log(2010), 0.002]] if "year" in log else [[2010, 4]]
    slope = 0.123456 / bulk[0][1]
    limits = np.array([2, 3, 4]) - slope * bulk[0][0]
    found = band({"year": (1900, 2100), "y": (1, 999)}, log, [slope], limits, bulk)
    formula = presenter(found).equation().split(" = ")[1].replace("^", "**")
    printed = eval(formula, {"year": 2015.0, "exp": np.exp, "ln": np.log})
    low, high = found.edges([2015])
    assert abs(printed - found.predict([2015])) < (high - low) / 40


def test_an_ellipsoid_gives_its_centre_reach_and_correlations():
    assert SOLID.center == pytest.approx([20, 25, 27])
    assert SOLID.extents == pytest.approx(np.array([[5, 80], [12.5, 50], [15, 39]]))
    assert SOLID.contains([[20, 25, 27], [0, 25, 27], [79, 13, 27]]).tolist() == [1, 0, 0]
    said = SOLID.summary()
    assert "alt 20 (5.0 to 80);\n    ast 25.0 (12.5 to 50);\n    bmi 27.0 (15.0 to 39.0)." in said
    assert "0.60 for ln(alt) and bmi;" in said
    assert "passes the bounds" not in said
    wide = ellipsoid(BODY, [170, 80], np.array([20, 90]), 0.9993).summary()
    assert "correlation is 0.9993 for" in wide
    assert "It passes the bounds of weight," in wide


def test_a_column_without_spread_is_named():
    flat = ellipsoid(BODY, [170, 80], np.array([20, 1e-4]), 0.2)
    level = band(BODY, (), [860], [0, 1, 2], [[0, 1e-6]])
    assert "weight is all but constant, so its correlations mean nothing" in flat.summary()
    assert "height is all but constant, so its slope means nothing" in level.summary()
    assert "constant" not in LINE.summary() + ELLIPSE.summary()


@pytest.mark.parametrize("found", [*EACH, grouped({"F": LAW, "M": LAW})], ids=[*NAMES, "groups"])
def test_nothing_shown_speaks_of_a_scale_of_lengths(found):
    rows = parameters.rows(found)
    shown = " ".join([found.summary(), *texts(found.plot()), str(rows)])
    assert not re.search(r"scaled|units of|Lengths|'scale'|gamma", shown)
    assert from_dict(found.to_dict()).scale is None


def test_pictures_keep_to_the_shape_and_use_log_axes():
    [axes] = interval(0.3, 1.6, 24, bounds=(1e-3, 1e5), log="v").plot().axes
    assert (axes.get_xscale(), *axes.get_xlim()) == (
        "log",
        *map(pytest.approx, (0.21, 34), [0.05] * 2),
    )
    _, age, weight = LAW.plot().axes
    assert (age.get_xscale(), weight.get_xscale(), age.get_yscale()) == ("linear", "log", "log")
    assert age.get_xlim() == pytest.approx((15, 85), abs=1)
    assert age.get_ylim() == weight.get_ylim()
    line = max(age.lines, key=lambda each: each.get_linewidth()).get_xydata()
    assert line[:, 1] == pytest.approx(LAW.predict([[x, np.exp(4.4)] for x in line[:, 0]]))
    rim = ELLIPSE.plot(Figure().subplots()).axes[0].lines[0].get_xydata()
    assert ELLIPSE.distance(rim) == pytest.approx(1, abs=1e-3)
    assert texts(SOLID.plot()).count("r = 0.60") == 3


@pytest.mark.parametrize("found", EACH[::2], ids=NAMES[::2])
def test_too_few_show_no_finding(found, tmp_path):
    few = replace(found, too_few=True)
    assert not any(axes.patches[1:] or axes.lines for axes in few.plot().axes)
    few.save(tmp_path / "few.csv")
    [line] = csv.DictReader((tmp_path / "few.csv").read_text().splitlines())
    findings = presenter(found).record().keys() - {"column", "response"}
    assert ({line[name] for name in findings}, line["too_few"]) == ({""}, "True")


def test_intervals_by_group_are_rows_on_one_axis_and_lines_of_a_table(tmp_path):
    found = grouped(
        {
            ("F", "$a$"): interval(8, 18, 44),
            ("F", "=b"): replace(interval(1, 500, 999), too_few=True),
            ("M", "$a$"): interval(11, 26, 60),
            ("M", "=b"): interval(9, 22, 55),
        },
        by=("sex", "low"),
    )
    [axes] = (figure := found.plot()).axes
    names = axes.get_yticklabels()
    assert [name.get_text() for name in names] == ["F, $a$", "F, =b", "M, $a$", "M, =b"]
    assert not any(name.get_parse_math() for name in names)
    assert {"too few", "26.0 (11.0 to 60.0)"} <= set(texts(figure))
    assert axes.get_xlim() == pytest.approx((4, 64), abs=1)
    assert "M, $a$: 26.0 (11.0 to 60.0); about 1,000 rows (±20)." in found.summary()
    found.save(tmp_path / "limits.csv")
    assert [line.split(",")[:8] for line in (tmp_path / "limits.csv").read_text().split()[:3]] == [
        ["sex", "low_", "column", "low", "median", "high", "coverage", "min_coverage"],
        ["F", "$a$", "v", "8.0", "18.0", "44.0", "0.95", "0.938"],
        ["F", "'=b", "v", "", "", "", "0.95", ""],
    ]
    found.save(tmp_path / "report.html")
    assert '<th scope="col"><bdi>97.5%</bdi>' in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["slab", "box", "fatten", "describe", "width", "diameter"])
def test_any_release_of_one_column_has_a_row_a_group(name):
    values = np.random.default_rng(0).uniform([10, 30], [20, 50], (3000, 2)).ravel()
    found = dpwidth.by_group(
        getattr(dpwidth, name), values, [(0, 999)], 8, by=[0, 1] * 3000, groups=[0, 1], seed=0
    )
    [axes] = found.plot().axes
    bars = [(bar.get_xy()[:, 0].min(), bar.get_xy()[:, 0].max()) for bar in axes.patches[:2]]
    expected = [(0, 10), (0, 20)] if name in ("width", "diameter") else [(10, 20), (30, 50)]
    assert np.array(bars) == pytest.approx(np.array(expected), abs=3)
    assert ("use interval" in found.summary()) == (name in ("slab", "box"))


@pytest.mark.parametrize("groups", [2, 7])
@pytest.mark.parametrize("found", EACH[1:], ids=NAMES[1:])
def test_every_group_of_bands_or_ellipsoids_is_named(found, groups):
    whole = grouped({f"g{n}": replace(found, too_few=n == 0) for n in range(groups)})
    shown = " ".join(texts(whole.plot())).lower()
    assert all(name in shown for name in [*whole, "too few", *found.columns])


@pytest.mark.parametrize(
    ("bounds", "centre", "where"),
    [
        ({"lon": (6, 19), "lat": (35, 48)}, [12, 42], {"lonlat": True}),
        ({"e": (0, 7e5), "n": (0, 13e5)}, [4e5, 3e5], {"crs": "EPSG:27700"}),
    ],
)
def test_an_ellipse_on_a_map(bounds, centre, where):
    found = ellipsoid(bounds, centre, np.array([30_000, 10_000]), 0, **where)
    assert "a 95% ellipse of 60 km by 20 km, which covers 942 km²" in found.summary()
    feature = found.__geo_interface__
    own = feature["properties"]
    assert [own["length"], own["width"], own["bearing"]] == pytest.approx([6e4, 2e4, 90], abs=1)
    [area] = found.to_geopandas().geometry
    assert found.extents.T.ravel() == pytest.approx(area.bounds, rel=1e-4)
    points = np.random.default_rng(0).uniform(*np.reshape(area.bounds, (2, 2)), (500, 2))
    assert (shapely.contains_xy(area, *points.T) == found.contains(points)).all()


@pytest.mark.parametrize(
    ("name", "columns"), [("interval", "y"), ("band", "xy"), ("ellipsoid", "xy")]
)
def test_the_command_is_the_call_and_suggests_no_scale(name, columns, tmp_path, capsys):
    x, noise = np.random.default_rng(0).normal(size=(2, 6000))
    table = {"x": 50 + 10 * x, "y": np.exp(0.5 * x + 0.2 * noise)}
    rows = np.column_stack([*table.values()])
    np.savetxt(file := tmp_path / "t.csv", rows, delimiter=",", header="x,y", comments="")
    bounds = {column: {"x": (0, 1000), "y": (0.001, 1000)}[column] for column in columns}
    flags = [f"--bound={column}={low}:{high}" for column, (low, high) in bounds.items()]
    flags += ["--log=y", "--epsilon=2"]
    assert main(["plan", f"--kind={name}", *flags]) == 0
    assert "--scale" not in capsys.readouterr().err
    assert main([name, str(file), *flags, "--person=row", "--seed=1", "--json"]) == 0
    out, err = capsys.readouterr()
    found = getattr(dpwidth, name)(table, bounds, 2, log="y", person="row", seed=1)
    assert (from_dict(json.loads(out)), "--scale" in err) == (found, False)
    assert found.contains(table).mean() == pytest.approx(0.95, abs=0.015)
    if name == "band":
        assert found.slopes == pytest.approx([0.05], abs=0.003)
        assert found.spans[0] == pytest.approx([30, 50, 70], abs=6)
