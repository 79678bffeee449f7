import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from mixboost.over_sampling import TeacherMix
from mixboost.over_sampling.teacher_mix import rows_that_level


def blobs(seed, *sizes, shift=1.0):
    y = np.repeat(range(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(y), 5)) + shift * y[:, None], y


class Rule(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[np.digitize(X[:, 0], [0.5, 1.5]).clip(max=len(self.classes_) - 1)]


@settings(max_examples=10)
@given(st.integers(0, 99), st.integers(2, 60), st.integers(1, 2))
def test_it_keeps_the_rows_adds_n_and_lists_the_labels_it_changed(seed, majority, minority):
    X, y = blobs(seed, majority, minority)
    sampler = TeacherMix(random_state=seed)
    X_aug, y_aug = sampler.fit_resample(X, y)
    assert len(X_aug) == len(y_aug) == 2 * len(y)
    np.testing.assert_array_equal(X_aug[: len(y)], X)
    assert sampler.relabelled_.tolist() == np.flatnonzero(y_aug[: len(y)] != y).tolist()
    assert not y[sampler.relabelled_].any()
    np.testing.assert_array_equal(sampler.fit_resample(X, y)[0], X_aug)


def test_the_given_teacher_labels_all_but_the_rare_rows():
    X, y = blobs(0, 100, 6)
    X_aug, y_aug = TeacherMix(Rule(), random_state=0).fit_resample(X, np.array(["a", "b"])[y])
    is_rare = np.append(y == 1, np.zeros(len(y), bool))
    np.testing.assert_array_equal(y_aug == "b", (X_aug[:, 0] >= 0.5) | is_rare)


def test_a_row_is_judged_by_a_teacher_that_has_not_seen_it():
    X, y = blobs(0, 100, 6, shift=6)
    X[7] += 6
    sampler = TeacherMix(KNeighborsClassifier(1), random_state=0)
    sampler.fit_resample(X, y)
    assert sampler.relabelled_.tolist() == [7]


def test_no_row_moves_from_one_large_class_to_another():
    X, y = blobs(0, 100, 90, 4)
    sampler = TeacherMix(Rule(), random_state=0)
    assert set(sampler.fit_resample(X, y)[1][sampler.relabelled_]) == {2}


@pytest.mark.parametrize(
    "student", [DecisionTreeClassifier(random_state=0), KNeighborsClassifier()]
)
def test_it_teaches_a_classifier_more_than_smote_does(student):
    X_test, y_test = blobs(99, 300, 300)

    def score(sampler):
        models = (make_pipeline(sampler, student).fit(*blobs(seed, 300, 4)) for seed in range(4))
        return np.mean([geometric_mean_score(y_test, model.predict(X_test)) for model in models])

    assert score(TeacherMix(random_state=0)) > score(SMOTE(k_neighbors=3, random_state=0)) + 0.1


@given(st.lists(st.integers(1, 50), min_size=3, max_size=8), st.integers(0, 300))
def test_rows_go_to_the_smallest_classes_until_they_are_level(sizes, total):
    added = rows_that_level(np.array(sizes), total)
    after = sizes + added
    assert added.sum() == total
    assert added.min() >= 0
    assert after[added > 0].max(initial=0) <= after.min() + 1


def test_with_several_classes_the_result_is_level_and_new_rows_lie_with_their_class():
    X, y = blobs(0, 200, 4, 120, 4, shift=2.0)
    sampler = TeacherMix(random_state=0)
    X_aug, y_aug = sampler.fit_resample(X, y)
    assert np.ptp(np.bincount(y_aug)[1:]) <= 3
    assert sum(sampler.sampling_strategy_.values()) == len(y_aug) - len(y) == len(y)
    for code in (1, 3):
        new = X_aug[len(y) :][y_aug[len(y) :] == code]
        assert abs(new.mean() - X[y == code].mean()) < 0.4
        assert new.std(axis=0).mean() > 0.7


@pytest.mark.parametrize(("sizes", "share"), [((2000, 4), 0.55), ((2000, 4, 4), 0.7)])
def test_a_category_is_more_often_the_rare_parents(sizes, share):
    X, y = blobs(0, *sizes)
    frame = pd.DataFrame({"x": X[:, 0], "kind": np.where(y > 0, "rare", "common")})
    new, _ = TeacherMix(Rule(), random_state=0).fit_resample(frame, y)
    assert (new["kind"][len(y) :] == "rare").mean() == pytest.approx(share, abs=0.04)


def test_with_several_classes_a_row_keeps_a_label_that_the_whole_teacher_is_sure_of():
    X, y = blobs(0, 200, 30, 30, shift=0.5)
    memoriser = TeacherMix(KNeighborsClassifier(1), random_state=0)
    memoriser.fit_resample(X, y)
    assert len(memoriser.relabelled_) == 0
    smooth = TeacherMix(random_state=0)
    smooth.fit_resample(X, y)
    assert len(smooth.relabelled_) > 10
