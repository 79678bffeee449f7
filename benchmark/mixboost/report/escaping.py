"""Keep users' text as text in LaTeX, Markdown and spreadsheets."""

import re
import unicodedata
from csv import QUOTE_NONNUMERIC
from functools import cache

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

# pylatexenc leaves these, which are options to a preceding \\ or other glyphs in the default font.
OUR_LATEX = {
    **{character: f"{{{character}}}" for character in "[]*"},
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "\0": "{}",
}
# Latin, Greek, punctuation and mathematics, whose macros need no package.
TYPESETTABLE = re.compile(
    "[ -~\u00a1-\u0148\u014a-\u017f\u0391-\u03a9\u03b1-\u03c9\u2014-\u2026€→≤≥≈−]"
)
NEEDS_T1 = re.compile(r"\\(k|dh|dj|th|ng|guil\w+|quote\w+base|textquotedbl)\b", re.IGNORECASE)
MINUS = re.compile(r"(?:^|(?<=[ \[])|(?<=\[\}))-(?=\d)")
FORMULA_START = re.compile(r"\s*[-=+@]|[\t\r]")


def latex(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    return "".join(map(latex_character, re.sub("-(?=-)", "-\0", text)))  # or they make a dash


def latex_prose(text: str) -> str:
    """As `latex`, with a minus sign in place of the hyphen of a negative number."""
    return MINUS.sub("$-$", latex(text))


@cache
def latex_character(character: str) -> str:
    """pdflatex stops at a character its fonts lack, so it gets the code point instead."""
    if character in OUR_LATEX or character.isspace():
        return OUR_LATEX.get(character, " ")
    macro = unicode_to_latex(character, unknown_char_warning=False)
    if not TYPESETTABLE.match(character) or not macro.isascii():
        code_point = f"(U+{ord(character):04X})"
        if not character.isprintable():
            return code_point
        return rf"\ifdefined\Umathcode {character}\else{code_point}\fi{{}}"
    return rf"{{\fontencoding{{T1}}\selectfont {macro}}}" if NEEDS_T1.search(macro) else macro


def markdown(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"([\\`*_|\[\]$~])", r"\\\1", text)


def as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA_START.match(value) else value


def csv(frame: pd.DataFrame) -> str:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    safe = frame.copy()
    for name in frame.select_dtypes(["object", "str"]):
        safe[name] = frame[name].map(as_text, na_action="ignore")
    safe.columns = pd.Index([as_text(str(name)) for name in frame.columns])
    text = safe.to_csv(index=False, lineterminator="\n")
    if "\r" in text:  # which pandas leaves unquoted, though it ends a row in a spreadsheet
        return safe.to_csv(index=False, lineterminator="\n", quoting=QUOTE_NONNUMERIC)
    return text
