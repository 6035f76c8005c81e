"""Files appear whole or not at all, with the access that their folder gives."""

import os
from pathlib import Path

import pytest

from dpwidth.drafts import check_writable, writing


@pytest.mark.parametrize(("secret", "mode"), [(False, 0o644), (True, 0o600)])
@pytest.mark.parametrize("overwrite", [False, True])
def test_only_a_secret_is_made_in_a_private_folder(tmp_path, secret, mode, overwrite):
    """On Windows a file has the access list of the folder that it was made in."""
    before = os.umask(0o022)
    try:
        with writing(tmp_path / "a", overwrite=overwrite, secret=secret) as file:
            assert (Path(file.name).parent == tmp_path.resolve()) != secret
            assert not (tmp_path / "a").exists()
    finally:
        os.umask(before)
    assert [(each.name, each.stat().st_mode & 0o777) for each in tmp_path.iterdir()] == [
        ("a", mode)
    ]


def test_a_file_that_cannot_be_replaced_stays_and_leaves_no_draft(tmp_path, monkeypatch):
    def open_elsewhere(*arguments):
        raise PermissionError(13, "Access is denied")

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(Path, "replace", open_elsewhere)
    with pytest.raises(OSError, match="cannot write"), writing(tmp_path / "a", overwrite=True):
        pass
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_name_that_the_system_refuses_is_found_beforehand(tmp_path):
    with pytest.raises(OSError, match="cannot write"):
        check_writable(tmp_path / ("a" * 300))
