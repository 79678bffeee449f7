"""Small pieces of the sentences that users read."""

import re

# Control characters, line separators, and the surrogates that stand for a file name's stray bytes.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def plain(text: str) -> str:
    """Spell out whatever would steer a terminal, break a line or fail to encode."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def plain_lines(text: str) -> str:
    return "\n".join(map(plain, text.split("\n")))
