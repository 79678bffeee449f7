"""Keep users' text as text in LaTeX, Markdown and spreadsheets."""

import re
import unicodedata

import pandas as pd

LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # options to a preceding \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "α": r"$\alpha$",
    "λ": r"$\lambda$",
    "†": r"\dag{}",
    "–": "--",
    "\0": "{}",
    "ß": r"\ss{}",
}
FORMULA_START = re.compile(r"^(?=[\s]*[=+\-@]|[\t\r])")


def latex(text: str) -> str:
    text = text.replace("--", "-\0-")  # two hyphens would be set as a dash
    return "".join(LATEX.get(character) or typesettable(character) for character in text)


def typesettable(character: str) -> str:
    """pdflatex stops at a character its fonts lack, so show such a one by its code point."""
    if character.isspace():
        return " "
    is_accented_latin = ord(character) < 256 and len(unicodedata.normalize("NFD", character)) == 2
    if is_accented_latin or (character.isascii() and character.isprintable()):
        return character
    return f"(U+{ord(character):04X})"


def markdown(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"([\\`*_|\[\]$~])", r"\\\1", text)


def csv(frame: pd.DataFrame) -> str:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    safe = frame.copy()
    for name in frame.select_dtypes(["object", "str"]):
        risky = [v for v in frame[name].unique() if isinstance(v, str) and FORMULA_START.match(v)]
        if risky:
            safe[name] = frame[name].replace({value: "'" + value for value in risky})
    safe.columns = pd.Index([FORMULA_START.sub("'", str(name)) for name in frame.columns])
    return safe.to_csv(index=False, lineterminator="\n")
