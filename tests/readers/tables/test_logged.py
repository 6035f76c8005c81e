"""Tables with a log are refused, however they are reached."""

import pandas as pd
import pytest

from dpwidth.readers.dask.remote import on_cluster
from dpwidth.readers.files import Reading
from dpwidth.terms.bounds import Domain

LOGS = {
    "Delta Lake": "_delta_log/00000000000000000000.json",
    "Iceberg": "metadata/00001-a.metadata.json",
    "Hudi": ".hoodie/hoodie.properties",
}


@pytest.fixture
def lake(tmp_path, save):
    def lake(log):
        save("{}", f"lake/table/{log}")
        pd.DataFrame({"x": [1]}).to_parquet(save("", "lake/table/data/y=2/a.parquet"))
        (tmp_path / "link").symlink_to(tmp_path / "lake/table/data")
        (tmp_path / "link.parquet").symlink_to(tmp_path / "lake/table/data/y=2/a.parquet")

    return lake


@pytest.mark.parametrize("name", LOGS)
def test_every_way_to_a_logged_table_is_refused(tmp_path, monkeypatch, lake, refusal, name):
    lake(LOGS[name])
    ways = ["lake/table", "lake", "lake/table/data/y=2", "lake/**/*.parquet", "link", "*.parquet"]
    messages = [refusal(tmp_path / way) for way in ways]
    monkeypatch.chdir(tmp_path / "lake/table/data")
    for message in [*messages, refusal("."), refusal("y=2/a.parquet")]:
        assert f"the {name} table" in message
        assert "export the current rows" in message


def test_a_cluster_is_not_called_for_a_logged_table(tmp_path, monkeypatch, lake):
    lake(LOGS["Delta Lake"])
    monkeypatch.setattr("distributed.Client", None)
    reading = on_cluster("", Reading(str(tmp_path), ["x"]), Domain.checked({"x": (0, 1)}))
    with pytest.raises(ValueError, match="Delta Lake"), reading:
        pass


def test_a_folder_named_metadata_is_no_log(tmp_path, lake, rows):
    lake("metadata/notes.json")
    assert rows(tmp_path / "lake") == [[1, 2]]


def test_a_text_export_beside_the_log_is_read(lake, save, rows):
    lake(LOGS["Delta Lake"])
    assert rows(save("x,y\n1,2\n", "lake/table/export.csv")) == [[1, 2]]
