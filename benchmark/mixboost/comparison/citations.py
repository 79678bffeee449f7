"""How methods and datasets are named in prose, and their keys in `report/bibliography.bib`."""

from collections.abc import Sequence

from mixboost.data.entry import suites
from mixboost.data.task import Task
from mixboost.plugins.spec import Spec
from mixboost.report.paragraph import Cite

BUILT_IN = {
    "none": ("no resampling", ""),
    "ros": ("random oversampling", ""),
    "rus": ("random undersampling", ""),
    "smote": ("SMOTE", "chawla2002"),
    "borderline-1": ("Borderline-SMOTE1", "han2005"),
    "borderline-2": ("Borderline-SMOTE2", "han2005"),
    "smote-tomek": ("SMOTE-Tomek", "batista2004"),
    "adasyn": ("ADASYN", "he2008"),
    "swim": ("SWIM", "sharma2018"),
    "mixboost-r": ("MixBoost with random selection", "kabra2020"),
    "mixboost-ew": ("MixBoost with entropy-weighted selection", "kabra2020"),
    "mixboost-1-iter": ("MixBoost in one iteration", "kabra2020"),
    "mixboost-uniform": ("MixBoost with uniform mixing", "kabra2020"),
    "mixboost-onehot": ("MixBoost with hard labels", "kabra2020"),
    "threshold": ("no resampling with a threshold chosen out of fold", ""),
    "class-weight": ("balanced class weights", ""),
    "tomek": ("Tomek-link removal", "tomek1976"),
    "jitter": ("random oversampling with Gaussian noise", "menardi2014"),
    "noise": ("Gaussian noise around the majority", ""),
    "balanced-bagging": ("balanced bagging", ""),
    "balanced-forest": ("a balanced random forest", "chen2004"),
    "rusboost": ("RUSBoost", "seiffert2010"),
    "easy-ensemble": ("EasyEnsemble", "liu2009"),
    "majority-only": ("an isolation forest on the majority", "liu2008"),
    "teacher-mix": ("TeacherMix", "mixboost"),
    "few-shot": ("FewShotClassifier", "mixboost"),
    "nb": ("Gaussian naive Bayes", ""),
    "knn": ("nearest neighbours", ""),
    "tree": ("a decision tree", "breiman1984"),
    "svm": ("a support vector machine", "cortes1995"),
    "mlp": ("a multi-layer perceptron", ""),
    "logistic": ("logistic regression", ""),
    "forest": ("a random forest", "breiman2001"),
    "hgb": ("histogram gradient boosting", "friedman2001"),
}
OF_MODULE = {
    "smote_variants": "kovacs2019",
    "xgboost": "chen2016",
    "lightgbm": "ke2017",
    "catboost": "prokhorenkova2018",
}
OF_SOURCE = {
    "abalone": "nash1994",
    "pima": "smith1988",
    "wisconsin": "wolberg1990",
    "winequality-red": "cortez2009",
    "winequality-white": "cortez2009",
    "vowel": "deterding1989",
    "vehicle": "siebert1987",
    "ringnorm": "breiman1996",
    "waveform": "breiman1984",
    "pc4": "nasamdp",
    "piechart": "nasamdp",
    "ada": "guyon2007",
    "covertype": "blackard1998",
    "spambase": "hopkins1999",
    "mfeat": "duin1998",
}


def in_prose(spec: Spec) -> tuple[str, Cite]:
    """A built-in is spelled out, beside what the tables call it."""
    if not spec.builtin or spec.name not in BUILT_IN:
        return spec.label, Cite(OF_MODULE.get(spec.module.partition(".")[0], ""))
    prose, key = BUILT_IN[spec.name]
    if spec.label.lower().startswith(prose.lower()):
        return prose + spec.label[len(prose) :], Cite(key)
    return f"{prose} ({spec.label})", Cite(key)


def credit(tasks: Sequence[Task]) -> Cite:
    catalogue = {entry.id: entry for suite in suites().values() for entry in suite}
    entries = [catalogue[task.seed_name] for task in tasks if task.seed_name in catalogue]
    keys = ["alcala2011" for entry in entries if entry.repository == "KEEL"]
    keys += [OF_SOURCE[entry.source] for entry in entries if entry.source in OF_SOURCE]
    return Cite(" ".join(dict.fromkeys(keys)))
