"""Learn FewShotClassifier's network, and write few_shot/weights.py."""

import textwrap
from pathlib import Path

from few_shot.learning import learn
from few_shot.lessons import synthetic_lessons

from mixboost.classifiers.few_shot import weights
from mixboost.classifiers.few_shot.network import Network


def write(network: Network) -> None:
    lines = [
        '"""The network of FewShotClassifier. Written by scripts/few_shot_learn.py."""\n',
        "import numpy as np\n",
        "# fmt: off",
    ]
    for name, matrix in network._asdict().items():
        lines.append(f"{name.upper()} = np.array([")
        for row in matrix:
            numbers = ", ".join(f"{number:.4f}" for number in row)
            lines += textwrap.wrap(
                f"[{numbers}],", 100, initial_indent=" " * 4, subsequent_indent=" " * 5
            )
        lines.append("])")
    Path(weights.__file__).write_text("\n".join([*lines, "# fmt: on\n"]))


if __name__ == "__main__":
    write(learn(synthetic_lessons()))
