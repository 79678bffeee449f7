"""What a plug-in does, as a digest of its output. This sees what no reading of its text can."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from mixboost.data.task import Task
from mixboost.experiment.cells import Evaluation
from mixboost.experiment.contract import Plugin
from mixboost.experiment.protocol import DEFAULT_PROTOCOL
from mixboost.scores import MinorityRows

GUIDE = Plugin("logistic", LogisticRegression, {}, builtin=True)


class Probed(NamedTuple):
    digest: str
    idle: bool  # it left a task's rows as they were, which tells little


def probe(plugin: Plugin, tasks: Sequence[Task], k: MinorityRows) -> Probed:
    hasher, idle = hashlib.sha256(), False
    guide = GUIDE if plugin.classifier_parameter else None
    for task in tasks:
        evaluation = Evaluation(task, k, 0, 0, DEFAULT_PROTOCOL)
        if plugin.is_sampler:
            training = evaluation.resample(plugin, guide)
            output = [training.X, training.y]
            idle |= training.digest == evaluation.original.digest
        else:
            said = evaluation.predict_whole(plugin, guide)
            output = [said.flagged, said.ranking, said.probability]
        for values in output:
            # The last bits differ between processors.
            hasher.update(values.astype(np.float32).tobytes())
    return Probed(hasher.hexdigest(), idle)
