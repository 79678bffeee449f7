"""Whatever the classes are called, and however many, the user's own labels come out."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.metrics import geometric_mean_score
from imblearn.pipeline import make_pipeline
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mixboost.classifiers import MLP, FewShotClassifier, SoftLabelClassifier
from mixboost.over_sampling import SWIM, MixBoost, TeacherMix


def blobs(*sizes, seed=0):
    codes = np.repeat(range(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(codes), 4)) + 5 * np.eye(4)[codes], codes


def mixed_into(model):
    return make_pipeline(MixBoost(classifier=GaussianNB(), random_state=0), model)


def mlp():
    return MLP(learning_rate=0.01, epochs=60, random_state=0)


@pytest.mark.parametrize("model", [SoftLabelClassifier(LogisticRegression()), mlp()])
@pytest.mark.parametrize(
    "names", [(1, 2), (2, 1), (1, 0), (-1, 1), (1.0, 2.0), ("ok", "fraud"), (False, True)]
)
def test_any_two_labels_get_the_predictions_of_zero_and_one(model, names):
    (X, codes), (X_test, _) = blobs(100, 5), blobs(50, 50, seed=1)
    names = np.array(names)
    expected = names[mixed_into(model).fit(X, codes).predict(X_test)]
    found = mixed_into(model).fit(X, names[codes]).predict(X_test)
    assert (found == expected).mean() > 0.97  # an MLP starts from the other class's side
    assert {type(label) for label in found.tolist()} == {type(names[0].item())}


@pytest.mark.parametrize("container", [np.array, list, pd.Series, pl.Series])
def test_soft_labels_are_one_float_for_zero_and_one_and_else_name_their_classes(container):
    X, codes = blobs(20, 3)
    sampler = MixBoost(selection="random", random_state=0)
    plain = sampler.fit_resample(X, container(codes.tolist()))[1]
    named = sampler.fit_resample(X, container([("ok", "bad")[code] for code in codes]))[1]
    assert type(plain) is type(container([0]))
    assert list(named) == ["bad", "ok"]
    np.testing.assert_allclose(named, np.column_stack([plain, 1 - np.array(plain)]))


@pytest.mark.parametrize(
    "model",
    [
        FewShotClassifier(),
        make_pipeline(SWIM(alpha=0.5, random_state=0), SVC()),
        make_pipeline(TeacherMix(random_state=0), DecisionTreeClassifier(max_depth=4)),
        mixed_into(mlp()),
        mixed_into(SoftLabelClassifier(SVC())),
        mixed_into(SoftLabelClassifier(KNeighborsClassifier())),
        mixed_into(SoftLabelClassifier(LogisticRegression(), round_labels=True)),
    ],
    ids=["few-shot", "swim", "teacher-mix", "mlp", "svm", "knn", "rounded"],
)
def test_rare_classes_are_found_among_several(model):
    (X, codes), (X_test, expected) = blobs(150, 4, 120, 4), blobs(50, 50, 50, 50, seed=1)
    names = np.array(["d", "b", "a", "c"])
    assert geometric_mean_score(names[expected], model.fit(X, names[codes]).predict(X_test)) > 0.8


def test_new_rows_are_shared_by_how_far_each_class_falls_short():
    X, codes = blobs(100, 10, 70)
    assert np.bincount(SWIM().fit_resample(X, codes)[1]).tolist() == [100, 145, 115]
    assert np.bincount(SWIM(minority_label=2).fit_resample(X, codes)[1]).tolist() == [100, 10, 250]


def test_a_hybrid_of_several_classes_lies_where_its_label_says():
    codes = np.repeat([0, 1, 2], [30, 3, 3])
    X_aug, shares = MixBoost(classifier=GaussianNB()).fit_resample(np.eye(3)[codes], codes)
    np.testing.assert_allclose(X_aug, shares, atol=1e-12)
    assert len(np.unique(X_aug, axis=0)) > 30


@pytest.mark.parametrize("model", [SWIM(), FewShotClassifier(), SoftLabelClassifier(SVC())])
@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 1, 1, 1], "only one class"),
        (["a", "b", None, "a"], "row 2 has no label"),
        ([0, 1, np.nan, 0], "row 2 has no label"),
        ([0, 1, 0], "4 and 3"),
        ([0.5, 1.5, 2.5, 3.5], "continuous"),
    ],
)
def test_bad_labels_are_named(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(np.eye(4), y)
