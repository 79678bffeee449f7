"""smote_variants' own harness on what it shares with ours; prints the number of cells it fitted.

It only cross-validates, so each task keeps 8 minority rows and is cut in two. That gives our
training sets' size, and smaller test sets than ours.
"""

import sys

import numpy as np
from smote_variants.evaluation import evaluate_oversamplers

from mixboost.data.catalogue import load_tasks

MLP = {
    "alpha": 0,
    "batch_size": 500,
    "learning_rate_init": 1e-4,
    "max_iter": 300,
    "n_iter_no_change": 300,
}
CLASSIFIERS = {
    "nb": ("sklearn.naive_bayes", "GaussianNB", {}),
    "knn": ("sklearn.neighbors", "KNeighborsClassifier", {}),
    "tree": ("sklearn.tree", "DecisionTreeClassifier", {}),
    "svm": ("sklearn.svm", "SVC", {"probability": True}),  # the harness calls predict_proba
    "mlp": ("sklearn.neural_network", "MLPClassifier", MLP),
}
SAMPLERS = ["SMOTE", "Borderline_SMOTE1", "Borderline_SMOTE2", "SMOTE_TomekLinks", "ADASYN"]

if __name__ == "__main__":
    splits, jobs, dataset, *classifiers = sys.argv[1:]
    datasets = []
    for task in load_tasks([dataset]):
        kept = np.append(np.flatnonzero(task.y == 0), np.flatnonzero(task.y)[:8])
        datasets.append({"name": task.id, "data": task.X[kept], "target": task.y[kept].astype(int)})
    results = evaluate_oversamplers(
        datasets,
        [("smote_variants", name, {}) for name in ["NoSMOTE", *SAMPLERS]],
        [CLASSIFIERS[name] for name in classifiers],
        validator_params={"n_repeats": int(splits) // 2, "n_splits": 2, "random_state": 0},
        n_jobs=int(jobs),
        parse_results=False,
        verbosity=0,
    )
    print(sum(result["error"] is None for result in results))
