"""Tell what is plainly an identifier, by a column's name and values, whatever the labels are."""

import re

import numpy as np

from mixboost.inputs.cells import Kind
from mixboost.inputs.columns import Feature

MANY_VALUES = 20
MAX_CATEGORIES = 1_000
MIN_ROWS = 20  # below which a measurement can be without gaps or repeats by chance

_PEOPLE = "customer|cust|client|patient|subject|participant|user|person|employee|student|claimant"
_THINGS = "account|acct|member|card|device|machine|household|policy|merchant|email|phone|iban|mrn"
_CATEGORIES = "category|type|class|kind|status|country|region|state|currency|channel"
_IDS = "id|uid|uuid|guid|identifier"
_NUMBERS = "number|num|no|nr|key|code|name|ref|reference|serial|seq|index|idx|row|counter|#"
# Each includes the one before. A measurement may be called a number too.
ENTITY_NAME = rf"^({_PEOPLE})$|(^| )({_PEOPLE}|{_THINGS}) ?({_IDS}|{_NUMBERS})$"
ID_NAME = rf"{ENTITY_NAME}|^({_THINGS})$|(^| )({_IDS})$|^id "
NUMBERING_NAME = rf"{ID_NAME}|(^| )({_NUMBERS})$|^unnamed \d+$|^row ?(id|no|num|number)$"

_MEASUREMENT = re.compile(
    r"[-+<>]?(\d+[.,]\d+ ?|\d+ )[^\d\s]+|\d{2,3}/\d{2,3}|\d\d?\.? [^\d\s]+ \d{4}"
    r"|[$€£][\d.,]+ ?[^\d\s]+|[\d.,]+ sq\.? \w+|(\d+ ?[dhms] ?){2,}"
    r"|\d\d[a-z]{3}\d{4}|.* \d\d?:\d\d.*"
)


def is_named(name: str, pattern: str) -> bool:
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?=#)", " ", name)
    words = " ".join(re.findall(r"[^\W_]+|#", apart.casefold()))
    is_category = re.search(rf"(^| )({_CATEGORIES}) ({_IDS}|{_NUMBERS})$", words)
    return not is_category and re.search(pattern, words) is not None


def could_identify(feature: Feature) -> bool:
    return feature.kind is Kind.LEVELS or feature.is_whole


def is_identifier(feature: Feature) -> bool:
    """Tell whether it names rows, or people or things that have a few rows each."""
    if not could_identify(feature):
        return False
    present = feature.present
    if feature.distinct < len(present):
        return _is_named_entity(feature) or _seldom_repeats(feature)
    if len(present) <= len(feature.values) / 2:
        return is_named(feature.name, ID_NAME)
    in_runs = len(present) >= MIN_ROWS and np.median(np.diff(np.sort(present))) == 1
    is_counter = in_runs or np.all(np.diff(present) == 1)
    return bool(is_counter or feature.levels or is_named(feature.name, NUMBERING_NAME))


def names_entities(feature: Feature) -> bool:
    """Tell whether an identifier's rows belong together. Those of one first name do not."""
    repeats = feature.distinct < len(feature.present)
    return repeats and (_is_named_entity(feature) or are_codes(feature))


def _is_named_entity(feature: Feature) -> bool:
    are_many = feature.distinct > MANY_VALUES
    if is_named(feature.name, ENTITY_NAME):
        return are_many or (feature.distinct >= 5 and are_codes(feature))
    return are_many and is_named(feature.name, ID_NAME) and are_codes(feature)


def _seldom_repeats(feature: Feature) -> bool:
    filled = len(feature.present)
    is_filled = filled > len(feature.values) / 2 and filled >= MIN_ROWS
    levels = len(feature.levels)
    return levels > MAX_CATEGORIES or (is_filled and levels > filled / 2)


def are_codes(feature: Feature) -> bool:
    """Tell whether it holds the likes of 1042, P047 and ann@example.org rather than words."""
    return _mostly(feature, re.compile(r".*[\d@].*"))


def holds_unread_measurements(feature: Feature) -> bool:
    """Tell whether an identifier is the likes of 120/80 or 15.03 CR, and so names nothing."""
    is_unnamed = not is_named(feature.name, NUMBERING_NAME)
    return is_unnamed and bool(feature.levels) and _mostly(feature, _MEASUREMENT)


def _mostly(feature: Feature, pattern: re.Pattern[str]) -> bool:
    sample = feature.levels[:: len(feature.levels) // 100 + 1]
    return sum(pattern.fullmatch(level) is not None for level in sample) >= 0.9 * len(sample)
