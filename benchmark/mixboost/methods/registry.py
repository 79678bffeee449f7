"""The built-in methods and classifiers: import paths and parameters, as for any plug-in."""

from mixboost.methods.builtin import Builtin, Cost

MOST_SVM_ROWS = 20_000


def too_large_for_svm(rows: int) -> str:
    if rows <= MOST_SVM_ROWS:
        return ""
    return (
        f"the SVM's time grows with the square of the rows: {rows:,} training rows "
        f"are past its limit of {MOST_SVM_ROWS:,}"
    )


def mixboost(about: str, **params: object) -> Builtin:
    return Builtin(about, "mixboost.over_sampling.mixboost:MixBoost", params)


def borderline(kind: str) -> Builtin:
    about = f"Borderline-SMOTE {kind[-1]}"
    return Builtin(about, "imblearn.over_sampling:BorderlineSMOTE", {"kind": kind})


ALT = {
    "ros": Builtin("Random oversampling", "imblearn.over_sampling:RandomOverSampler"),
    "rus": Builtin("Random undersampling", "imblearn.under_sampling:RandomUnderSampler"),
    "smote": Builtin("SMOTE", "imblearn.over_sampling:SMOTE"),
    "borderline-1": borderline("borderline-1"),
    "borderline-2": borderline("borderline-2"),
    "smote-tomek": Builtin("SMOTE, less Tomek links", "imblearn.combine:SMOTETomek"),
    "adasyn": Builtin("ADASYN", "mixboost.methods.samplers:TolerantADASYN"),
}
PAPER_METHODS = {
    "none": Builtin("No resampling (the Baseline)", "mixboost.methods.samplers:unchanged"),
    **ALT,
    "swim": Builtin("SWIM, alpha = 2", "mixboost.over_sampling.swim:SWIM"),
    "mixboost-r": mixboost("MixBoost, random selection", selection="random", classifier=None),
    "mixboost-ew": mixboost("MixBoost, entropy-weighted selection"),
}
ABLATIONS = {
    "mixboost-1-iter": mixboost("EW in one iteration", num_iters=1),
    "mixboost-uniform": mixboost("EW with a uniform λ", interp_dist="uniform"),
    "mixboost-onehot": mixboost("EW with hard labels", soft_labels=False),
}
CONTROLS = {
    "threshold": Builtin(
        "No resampling, and a threshold chosen out of fold",
        "mixboost.methods.moved_threshold:MovedThreshold",
    ),
    "class-weight": Builtin(
        "Balanced class weights (with svm: the cost-sensitive SVM)",
        "mixboost.methods.controls:ClassWeights",
    ),
    "tomek": Builtin("Tomek-link removal", "imblearn.under_sampling:TomekLinks"),
    "jitter": Builtin(
        "Random oversampling with Gaussian jitter",
        "imblearn.over_sampling:RandomOverSampler",
        {"shrinkage": 1.0},
    ),
    "noise": Builtin(
        "Gaussian noise around the majority, labelled as minority",
        "mixboost.methods.controls:majority_noise",
    ),
    "balanced-bagging": Builtin(
        "Balanced bagging",
        "imblearn.ensemble:BalancedBaggingClassifier",
        {"bootstrap": False},  # a bootstrap often misses all of so few minority rows
        whole=True,
    ),
    "balanced-forest": Builtin(
        "Balanced random forest", "imblearn.ensemble:BalancedRandomForestClassifier", whole=True
    ),
    "rusboost": Builtin("RUSBoost", "mixboost.methods.controls:RUSBoost", whole=True),
    "easy-ensemble": Builtin("EasyEnsemble", "mixboost.methods.controls:easy_ensemble", whole=True),
    "majority-only": Builtin(
        "Isolation forest on the majority", "mixboost.methods.controls:MajorityOnly", whole=True
    ),
}
OURS = {
    "teacher-mix": Builtin(
        "TeacherMix, which also relabels majority rows",
        "mixboost.over_sampling.teacher_mix:TeacherMix",
    ),
    "few-shot": Builtin(
        "FewShotClassifier",
        "mixboost.classifiers.few_shot.classifier:FewShotClassifier",
        whole=True,
    ),
}
KINDS = {"paper": PAPER_METHODS, "ablation": ABLATIONS, "control": CONTROLS, "this project": OURS}
METHODS = {name: method for group in KINDS.values() for name, method in group.items()}

PAPER_CLASSIFIERS = {
    "nb": Builtin("Gaussian naive Bayes", "sklearn.naive_bayes:GaussianNB"),
    "knn": Builtin("Five nearest neighbours", "sklearn.neighbors:KNeighborsClassifier"),
    "tree": Builtin("Unpruned Gini tree", "sklearn.tree:DecisionTreeClassifier"),
    "svm": Builtin(
        "RBF support vector machine",
        "sklearn.svm:SVC",
        skip=too_large_for_svm,
        cost=Cost(0.002, 0.6),
    ),
    "mlp": Builtin(
        "The paper's MLP, in TensorFlow",
        "mixboost.classifiers.mlp:MLP",
        warm_up="tensorflow",
        cost=Cost(0.012, 1.3),
    ),
}
CLASSIFIERS = PAPER_CLASSIFIERS | {
    "logistic": Builtin(
        "Logistic regression", "sklearn.linear_model:LogisticRegression", {"max_iter": 1000}
    ),
    "forest": Builtin(
        "Random forest", "sklearn.ensemble:RandomForestClassifier", cost=Cost(0.12, 12.0)
    ),
    "hgb": Builtin(
        "Histogram gradient boosting",
        "mixboost.methods.boosting:histogram_boosting",
        cost=Cost(0.06, 3.0),
    ),
}
STRONG_CLASSIFIERS = ["logistic", "forest", "hgb"]
