import numpy as np
import pytest

from dpwidth.readers.tables import ReadOptions, read_batches


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a scratch file, and returns its path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def rows():
    """A source's rows as lists, with None for NaN."""

    def rows(source, columns="xy", **options):
        batches = list(read_batches(str(source), list(columns), None, ReadOptions(**options)))
        table = np.concatenate([np.column_stack(batch.columns) for batch in batches])
        return [[None if cell != cell else cell for cell in row] for row in table.tolist()]

    return rows


@pytest.fixture
def keys():
    """The keys of a source's column `id`, with None where there is no id."""

    def keys(source, **options):
        batches = read_batches(str(source), ["x"], "id", ReadOptions(**options))
        return [
            None if missing else int(key)
            for batch in batches
            for key, missing in zip(*batch.ids, strict=True)
        ]

    return keys


@pytest.fixture
def refusal(rows):
    """The one line with which a source is refused."""

    def refusal(*arguments, **options):
        with pytest.raises(ValueError, match=r"\A[^\n]+\Z") as error:
            rows(*arguments, **options)
        return str(error.value)

    return refusal
