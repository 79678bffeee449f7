"""`mixboost.rank`."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mixboost.data.catalogue import DatasetName
from mixboost.data.options import TableOptions
from mixboost.defaults import OUT, RANKING_METHOD, TOP
from mixboost.progress import say
from mixboost.ranking import command


def rank(
    table: DatasetName,
    new: DatasetName | None = None,
    *,
    reviewed: DatasetName | Sequence[DatasetName] = (),
    top: int = TOP,
    method: object = RANKING_METHOD,
    classifier: object = None,
    seed: int = 0,
    target: str | None = None,
    minority_label: object = None,
    group: str | None = None,
    time: str | None = None,
    drop: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    dates: str | None = None,
    decimal: str | None = None,
    out: str | Path = OUT,
) -> pd.DataFrame:
    """Rank the open rows, and write the report and the next worksheet to `out`.

    Parameters
    ----------
    table : path or data frame
        The known positives and other rows, whose labels may be empty.
    new : path or data frame, optional
        Rank its rows instead.
    reviewed : path or data frame, or a list of them, optional
        Filled worksheets, other tables with ``row`` and ``outcome``, or folders of them.
    top : int, default=20
        How many rows get reasons, and go into the report and the worksheet.
    method : str, class, function or instance, default="few-shot"
    classifier : the same, optional
        For a method that is a sampler; by default logistic regression.
    seed : int, default=0

    The others are those of `mixboost.run`.

    Returns
    -------
    DataFrame
        Best first: ``rank``, ``row`` (from 1), the table's identifiers, ``score``,
        ``false_alarm_rate`` and ``reasons``. Its ``attrs`` hold the ``verdict``, the path of the
        ``worksheet``, and whether the table's first positives rank better than chance when they
        are left out (``beats_chance``; None if that cannot be tested).

    Examples
    --------
    >>> import tempfile
    >>> import numpy as np
    >>> claims = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("abc"))
    >>> claims.loc[:5, "b"] += 8
    >>> claims["fraud"] = ["yes"] * 5 + [None] * 295
    >>> first = rank(claims, out=tempfile.mkdtemp()).iloc[0]
    >>> int(first["row"]), first["reasons"][:4]
    (6, 'b = ')
    """
    options = TableOptions.among(locals())
    if not isinstance(reviewed, list | tuple):
        reviewed = [] if reviewed is None else [reviewed]
    asked = command.Question(table, new, reviewed, options, method, classifier, top, seed)
    answer = command.rank(asked, Path(os.path.expanduser(out)))
    say("\n".join([*answer.verdict, *answer.next_step]))
    return answer.ranking
