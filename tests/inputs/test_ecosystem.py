"""The estimators inside scikit-learn's and imbalanced-learn's own machinery."""

import numpy as np
import pandas as pd
import pytest
from imblearn.ensemble import BalancedBaggingClassifier
from imblearn.pipeline import make_pipeline
from sklearn import clone, config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, cross_validate
from sklearn.preprocessing import StandardScaler

from mixboost.classifiers import FewShotClassifier, SoftLabelClassifier
from mixboost.over_sampling import SWIM, MixBoost, TeacherMix

RNG = np.random.default_rng(0)
CODES = np.repeat([0, 1], [90, 30])
X = RNG.normal(size=(120, 3)) + CODES[:, None]
SAMPLERS = [SWIM(), TeacherMix(), MixBoost(classifier=LogisticRegression(), soft_labels=False)]


@pytest.mark.parametrize("names", [(1, 2), (2, 1), ("ok", "bad")])
@pytest.mark.parametrize("wrap", [clone, lambda model: make_pipeline(StandardScaler(), model)])
def test_class_weights_are_those_of_the_unwrapped_model(names, wrap):
    y = np.array(names)[CODES]
    model = wrap(LogisticRegression(class_weight={names[0]: 10}))
    wrapped = SoftLabelClassifier(model).fit(X, y)
    np.testing.assert_allclose(wrapped.predict_proba(X), model.fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    "model",
    [
        FixedThresholdClassifier(LogisticRegression(), threshold=0.9, pos_label=1),
        GridSearchCV(LogisticRegression(), {"class_weight": [{1: 20}, {1: 30}]}, cv=2),
    ],
)
def test_other_settings_that_name_a_label_follow_it_too(model):
    wrapped = SoftLabelClassifier(model).fit(X, CODES + 1)
    assert (wrapped.predict(X) == clone(model).fit(X, CODES + 1).predict(X)).all()


@pytest.mark.parametrize("names", [(1, 2), (2, 1), ("ok", "bad")])
def test_a_guides_class_weights_follow_the_labels(names):
    def resampled(y, rare):
        guide = LogisticRegression(class_weight={rare: 30})
        return MixBoost(classifier=guide, random_state=0).fit_resample(X, y)[0]

    np.testing.assert_allclose(resampled(np.array(names)[CODES], names[1]), resampled(CODES, 1))


@pytest.mark.parametrize(
    "model",
    [
        FewShotClassifier(),
        SoftLabelClassifier(make_pipeline(StandardScaler(), LogisticRegression())),
        make_pipeline(SWIM(random_state=0), FewShotClassifier()),
    ],
)
def test_wide_text_is_read_when_transformers_return_frames(model):
    frame = pd.DataFrame({"note": [f"{'ab'[code] * 5} {row}" for row, code in enumerate(CODES)]})
    with config_context(transform_output="pandas"):
        assert model.fit(frame, CODES).score(frame, CODES) > 0.8


def test_a_request_for_weights_survives_cloning():
    weights = np.where(CODES, 1000.0, 1.0)
    with config_context(enable_metadata_routing=True):
        model = SoftLabelClassifier(LogisticRegression()).set_fit_request(sample_weight=True)
        params = {"sample_weight": weights}
        model.set_score_request(sample_weight=False)
        scores = cross_validate(clone(model), X, CODES, params=params, cv=2)["test_score"]
    assert scores.max() < 0.6  # nearly every row is taken for the minority


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_sampler_serves_in_balanced_bagging(sampler):
    bagging = BalancedBaggingClassifier(sampler=sampler, n_estimators=2, random_state=0)
    assert bagging.fit(X, CODES).score(X, CODES) > 0.7


@pytest.mark.parametrize(
    "model",
    [
        SoftLabelClassifier(LogisticRegression),
        MixBoost(classifier=LogisticRegression),
        TeacherMix(LogisticRegression),
    ],
    ids=["wrapper", "guide", "teacher"],
)
def test_a_class_is_refused_where_an_instance_is_meant(model):
    with pytest.raises(TypeError, match=r"Give an instance of it, as in LogisticRegression\(\)"):
        getattr(model, "fit_resample", model.fit)(X, CODES)


@pytest.mark.parametrize(
    "y",
    [RNG.integers(50, 999, 120), RNG.poisson(9, 120), RNG.random(120), 100.0 * (X[:, 0] // 0.2)],
)
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_sampler_refuses_a_regression_target(sampler, y):
    with pytest.raises(ValueError, match="regression target"):
        sampler.fit_resample(X, y)


def test_many_numbered_classes_are_no_regression_target():
    assert len(SWIM().fit(X, np.arange(120) % 30).classes_) == 30
