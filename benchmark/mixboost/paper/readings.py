"""Other ways to read what the paper leaves open, each as parameters of the same code."""

from dataclasses import dataclass, field, replace

from mixboost.errors import MixboostError
from mixboost.experiment.protocol import DEFAULT_PROTOCOL, Protocol
from mixboost.methods.registry import ABLATIONS
from mixboost.plugins.naming import Overrides
from mixboost.scores import MinorityRows


@dataclass(frozen=True)
class Reading:
    about: str
    protocol: Protocol = DEFAULT_PROTOCOL
    overrides: Overrides = field(default_factory=dict)
    k: MinorityRows | None = None
    epochs_picked_on_test: bool = False

    @property
    def outside(self) -> bool:
        """Whether it uses what the paper's text rules out: test labels, or more minority rows."""
        peeks = self.epochs_picked_on_test or self.protocol.threshold == "best-on-test"
        return peeks or self.k is not None


def mlp(**params: object) -> dict[str, dict[str, object]]:
    return {"mlp": params}


def guided(**params: object) -> dict[str, dict[str, object]]:
    return dict.fromkeys(["mixboost-ew", *ABLATIONS], params)


def hybrids(ratio: float) -> dict[str, dict[str, object]]:
    return guided(ratio=ratio) | {"mixboost-r": {"ratio": ratio}}


# R-selection is handed the classifier too, so that training goes on through its rounds.
CONTINUING = guided(warm_start=True) | {"mixboost-r": {"warm_start": True, "classifier": ...}}
FAVOURABLE = Reading(
    "tanh, dropout 0.5, softmax, z-scores before the split, high-entropy minority",
    Protocol(scaling_rows="all"),
    mlp(activation="tanh", dropout=0.5, output="softmax") | guided(pairing="high-minority"),
)
READINGS = {
    "protocol": Reading("our protocol"),
    "min-max": Reading("min-max scaling", Protocol(scaling="min-max")),
    "unit-norm": Reading("rows scaled to unit length", Protocol(scaling="unit-norm")),
    "scale-first": Reading("z-scores fitted before the split", Protocol(scaling_rows="all")),
    "wide": Reading("256 hidden units", overrides=mlp(hidden_layers=256)),
    "deep": Reading("two hidden layers of 64", overrides=mlp(hidden_layers=(64, 64))),
    "tanh": Reading("tanh units", overrides=mlp(activation="tanh")),
    "dropout": Reading("dropout 0.5", overrides=mlp(dropout=0.5)),
    "continue": Reading("the MLP goes on training between rounds", overrides=CONTINUING),
    "high-minority": Reading(
        "high-entropy minority with low-entropy majority", overrides=guided(pairing="high-minority")
    ),
    "high-majority": Reading(
        "high-entropy majority with low-entropy minority", overrides=guided(pairing="high-majority")
    ),
    "rounded": Reading("rounded labels for all but the MLP", Protocol(round_labels=True)),
    "half-n": Reading("0.5n hybrids", overrides=hybrids(0.5)),
    "double-n": Reading("2n hybrids", overrides=hybrids(2.0)),
    "label-mean": Reading("threshold at the mean training label", Protocol(threshold="label-mean")),
    **{
        f"alpha-{alpha}": Reading(f"SWIM's α = {alpha}", overrides={"swim": {"alpha": alpha}})
        for alpha in (0.25, 0.5, 1.0)
    },
    "favourable": FAVOURABLE,
    "favourable-no-leak": replace(
        FAVOURABLE, about="favourable, with z-scores from training rows", protocol=DEFAULT_PROTOCOL
    ),
    "favourable-label-mean": replace(
        FAVOURABLE,
        about="favourable, with the threshold at the mean training label",
        protocol=Protocol(scaling_rows="all", threshold="label-mean"),
    ),
    "favourable-test-epoch": replace(
        FAVOURABLE,
        about="favourable, with the MLP's epochs picked on test rows",
        epochs_picked_on_test=True,
    ),
    "favourable-test-threshold": replace(
        FAVOURABLE,
        about="favourable, with the threshold picked on test rows",
        protocol=Protocol(scaling_rows="all", threshold="best-on-test"),
    ),
    "uncut": Reading("the minority is not cut", k="all"),
}


def reading_named(name: str) -> Reading:
    """Return the reading that --preset names, which must keep to the protocol."""
    inside = [each for each, reading in READINGS.items() if not reading.outside]
    if name not in inside:
        raise MixboostError(f"There is no preset '{name}'. Give one of {', '.join(inside)}.")
    return READINGS[name]
