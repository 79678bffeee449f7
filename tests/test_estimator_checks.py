"""scikit-learn's and imbalanced-learn's own checks, with each exception and its reason."""

import pytest
from imblearn.utils import estimator_checks as imblearn_checks
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from mixboost.classifiers import MLP, SoftLabelClassifier
from mixboost.over_sampling import SWIM, MixBoost

SAMPLERS = [
    SWIM(random_state=0),
    MixBoost(classifier=GaussianNB(), soft_labels=False, random_state=0),
]
CLASSIFIERS = [
    MLP(epochs=60, learning_rate=0.01, random_state=0),
    SoftLabelClassifier(LogisticRegression()),
]

MLP_EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": "float32 sums in another order",
}
SAMPLER_EXCEPTIONS = {
    "check_samplers_multiclass_ova": "one-hot labels are for more than two classes",
    "check_samplers_pandas_sparse": "new rows are dense",
}


@pytest.fixture
def two_class_data(monkeypatch):
    """imbalanced-learn's checks use three classes; the samplers are defined for two."""
    data = make_blobs([20, 80], n_features=4, random_state=0)
    monkeypatch.setattr(imblearn_checks, "sample_dataset_generator", lambda: data)


@parametrize_with_checks(
    [*CLASSIFIERS, *SAMPLERS],
    expected_failed_checks=lambda estimator: MLP_EXCEPTIONS if isinstance(estimator, MLP) else {},
)
def test_scikit_learn_check(estimator, check):
    check(estimator)


@imblearn_checks.parametrize_with_checks(
    SAMPLERS, expected_failed_checks=lambda _: SAMPLER_EXCEPTIONS
)
def test_imbalanced_learn_check(estimator, check, two_class_data):
    check(estimator)
