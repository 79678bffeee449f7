import pytest

import mixboost
from mixboost.report.figure import Picture


@pytest.fixture
def rank(tmp_path, monkeypatch):
    """Rank without drawing the charts, which the tests of the command line do."""

    def blank(name, caption, draw):
        return Picture(name, caption, b"", b"", 1, 1)

    monkeypatch.setattr("mixboost.ranking.exhibits.picture", blank)
    return lambda *tables, **options: mixboost.rank(*tables, out=tmp_path, **options)
