"""A column of numbers falls into the same ranges on every route."""

import dask.array as da
import numpy as np
import pandas as pd
import pyreadstat
import pytest

from dpwidth.terms.cuts import Cut

from support.ruled import CONTAINERS, WITHOUT_ZONES, WRITERS, frame, groups_of, stored

CUT = Cut("d", [0.7, 18])
LOW, MIDDLE, HIGH = "under 0.7", "0.7 to under 18", "18 and over"


@pytest.mark.parametrize("route", [*CONTAINERS, *WRITERS, *WITHOUT_ZONES])
def test_a_range_holds_its_lower_end_and_not_its_upper(route, tmp_path):
    points = stored(route, [-3, 0.7, 17.999, np.nan, 18], tmp_path)
    assert sorted(groups_of(points, CUT)) == sorted([LOW, MIDDLE, MIDDLE, HIGH])


@pytest.mark.parametrize("route", ["pandas", "Polars", "Arrow", "parquet", "npy", "gpkg"])
def test_single_precision_is_cut_as_it_is_written(route, tmp_path):
    cells = np.float32([0.6999999, 0.7])
    assert groups_of(stored(route, cells, tmp_path), CUT) == [LOW, MIDDLE]
    assert groups_of(da.ones((2, 2), chunks=1), Cut(cells, CUT.at)) == [LOW, MIDDLE]


@pytest.mark.parametrize("route", ["csv", "parquet", "xlsx", "geojson", "sav"])
def test_text_in_a_file_is_read_as_a_coordinate_is(route, tmp_path):
    with pytest.warns(UserWarning, match="1 with an unreadable number"):
        found = groups_of(stored(route, [" 0,5", "18.0", "90+", "", "5"], tmp_path), CUT)
    assert found == [LOW, HIGH, MIDDLE]
    with pytest.raises(ValueError, match="1,234"):
        groups_of(stored(route, ["1,234", "5"], tmp_path), CUT)


def test_text_in_a_frame_is_refused():
    with pytest.raises(TypeError, match="holds text"):
        groups_of(frame(["5", "90+"]), CUT)


def test_a_code_that_is_declared_missing_is_in_no_range(tmp_path):
    labels = {"variable_value_labels": {"d": {90: "90 or more", 999: "Refused"}}}
    path = tmp_path / "rows.sav"
    pyreadstat.write_sav(frame([5, 90, 999]), path, missing_ranges={"d": [999]}, **labels)
    assert groups_of(path, CUT) == [MIDDLE, HIGH]


def test_codes_that_rank_all_rows_are_refused(tmp_path):
    frame(pd.Categorical(["20", "70"])).to_stata(path := tmp_path / "rows.dta")
    with pytest.raises(ValueError, match="codes whose labels are other numbers"):
        groups_of(path, CUT)
