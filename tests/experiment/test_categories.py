"""A sampler that asks for categories gets them before they are encoded."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTENC
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import TomekLinks

from mixboost.data.catalogue import load_tasks
from mixboost.errors import ContractError, Skip
from mixboost.experiment.cells import Evaluation
from mixboost.experiment.contract import Plugin
from mixboost.experiment.protocol import DEFAULT_PROTOCOL


@pytest.fixture(scope="module")
def evaluation():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": range(300),
            "town": rng.choice(["Oslo", "Rome", "Bern"], 300),
            "size": np.where(rng.random(300) < 0.2, np.nan, rng.normal(size=300)),
            "floor": rng.integers(4, size=300),
            "label": rng.random(300) < 0.15,
        }
    )
    return Evaluation(load_tasks([frame])[0], "all", 0, 0, DEFAULT_PROTOCOL)


def columns_with_new_values(evaluation, target, params):
    """Of size, floor, three towns and the flag for a gap."""
    before, after = evaluation.original.X, evaluation.resample(Plugin("it", target, params)).X
    assert len(after) > len(before) and set((after[:, 2:5] > 0).sum(axis=1)) == {1}
    return [at for at in range(6) if not np.isin(after[:, at], before[:, at]).all()]


@pytest.mark.parametrize(
    ("target", "params", "mixed"),
    [
        (SMOTENC, {}, [0, 1]),
        (SMOTENC, {"categorical_features": (1,)}, [0, 1]),
        (SMOTENC, {"categorical_features": (1, 3)}, [0]),
        (SMOTENC, {"categorical_features": "floor"}, [0]),
        (SMOTENC([False, True, False, True]), {}, [0]),
        (make_pipeline(SMOTENC("auto"), TomekLinks()), {}, [0, 1]),
        (lambda: SMOTENC(["floor"], k_neighbors=2), {}, [0]),
    ],
)
def test_indices_count_the_tables_own_columns(evaluation, target, params, mixed):
    assert columns_with_new_values(evaluation, target, params) == mixed


def test_a_function_is_told_which_columns_are_categories(evaluation):
    def unchanged(X, y, categorical_features):
        assert categorical_features == [0, 3] and set(X[:, 0]) == {0, 1, 2}
        return X, y

    assert evaluation.resample(Plugin("it", unchanged, {})).digest == evaluation.original.digest


@pytest.mark.parametrize(
    ("target", "params", "message"),
    [
        (SMOTENC, {"categorical_features": (2,)}, "the column 'size' of measurements"),
        (SMOTENC, {"categorical_features": (9,)}, "no column is that"),
        (lambda X, y, categorical_features: (X + 0.5, y), {}, "a new value in column 0"),
    ],
)
def test_a_wrong_column_is_named(evaluation, target, params, message):
    with pytest.raises(ContractError, match=message):
        evaluation.resample(Plugin("it", target, params))


def test_smotenc_is_skipped_on_a_table_of_numbers():
    with pytest.raises(Skip, match="needs a categorical column"):
        Evaluation(load_tasks(["pima"])[0], 4, 0, 0, DEFAULT_PROTOCOL).resample(
            Plugin("it", SMOTENC, {})
        )
