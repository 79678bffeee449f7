"""scikit-learn's and imbalanced-learn's own checks, with each exception and its reason."""

from imblearn.utils import estimator_checks as imblearn_checks
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from mixboost.classifiers import MLP, FewShotClassifier, SoftLabelClassifier
from mixboost.over_sampling import SWIM, MixBoost, RegressionMix, TeacherMix

SAMPLERS = [
    SWIM(random_state=0),
    MixBoost(classifier=GaussianNB(), soft_labels=False, random_state=0),
    TeacherMix(random_state=0),
]
# The checks' targets are mostly 0, 1 and 2, in which the box plot's rule finds nothing rare.
REGRESSION_SAMPLER = RegressionMix(rare_above=1.5, random_state=0)
CLASSIFIERS = [
    MLP(epochs=60, learning_rate=0.01, random_state=0),
    SoftLabelClassifier(LogisticRegression()),
    FewShotClassifier(),
]
MLP_EXCEPTIONS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "a repeated row changes the batches"
    for kind in ("dense", "sparse")
}


@parametrize_with_checks(
    [*CLASSIFIERS, *SAMPLERS, REGRESSION_SAMPLER],
    expected_failed_checks=lambda estimator: MLP_EXCEPTIONS if isinstance(estimator, MLP) else {},
)
def test_scikit_learn_check(estimator, check):
    check(estimator)


@imblearn_checks.parametrize_with_checks(SAMPLERS)
def test_imbalanced_learn_check(estimator, check):
    check(estimator)
