"""One table, for the terminal, Markdown, LaTeX and CSV."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
import rich.table
from rich import box
from rich.console import Console, Group
from rich.text import Text

from mixboost.report import escaping
from mixboost.wording import plain

LATEX_LINES_PER_PAGE = 60
PIPED_WIDTH = 170
TONES = {"good": "green", "bad": "red", "other": "yellow", "": "dim"}


class Field(NamedTuple):
    """One place in a table, with an optional second line in small print."""

    text: str
    detail: str = ""
    bold: bool = False
    tone: str = ""


Body = list[list[Field | str]]


@dataclass
class Table:
    name: str  # of its files
    title: str
    header: Sequence[str]
    body: Sequence[Sequence[Field | str]]
    data: pd.DataFrame  # the same, unrounded, for the CSV
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> list[list[Field]]:
        return [[Field(c) if isinstance(c, str) else c for c in row] for row in self.body]

    def show(self) -> None:
        grid = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for name in self.header:
            grid.add_column(Text(name), overflow="fold")
        for row in self.rows:
            grid.add_row(*map(terminal_field, row))
        console = Console()
        console.width = console.width if console.is_terminal else PIPED_WIDTH
        console.print(Group(Text(self.title, style="bold"), grid))
        for note in [*self.notes, ""]:
            console.print(Text(plain(note)), soft_wrap=True)

    def files(self) -> dict[str, str]:
        return {
            f"{self.name}.md": self.markdown(),
            f"{self.name}.tex": self.latex(),
            f"{self.name}.csv": escaping.csv(self.data),
        }

    def markdown(self) -> str:
        lines = [list(map(escaping.markdown, self.header)), ["---"] * len(self.header)]
        lines += [
            ["<br>".join(field_lines(shown, escaping.markdown, "**{}**")) for shown in row]
            for row in self.rows
        ]
        grid = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        notes = "".join(f"- {escaping.markdown(note)}\n" for note in self.notes)
        return f"## {escaping.markdown(self.title)}\n\n{grid}\n{notes}".rstrip() + "\n"

    def latex(self) -> str:
        def field_text(shown: Field) -> str:
            lines = field_lines(shown, escaping.latex, r"\textbf{{{}}}")
            if len(lines) == 1:
                return lines[0]
            return r"\begin{tabular}[t]{@{}l@{}}" + r"\\\scriptsize ".join(lines) + r"\end{tabular}"

        header = " & ".join(map(escaping.latex, self.header))
        rows = [" & ".join(map(field_text, row)) + r" \\" for row in self.rows]
        lines_per_row = 2 if any(c.detail for row in self.rows for c in row) else 1
        step = LATEX_LINES_PER_PAGE // lines_per_row
        floats = [
            LATEX_FLOAT.format(
                title=escaping.latex(f"{self.title} (continued)" if start else self.title),
                columns="l" * len(self.header),
                header=header,
                rows="\n".join(rows[start : start + step]),
            )
            for start in range(0, max(len(rows), 1), step)
        ]
        notes = "".join(rf"\noindent {escaping.latex(note)}\par" + "\n" for note in self.notes)
        return f"{LATEX_OPENING}{''.join(floats)}{{\\footnotesize\n{notes}}}\n\\mixboostend\n"


LATEX_OPENING = r"""% Compiles alone, or by \input in a document that loads graphicx.
\ifdefined\section\def\mixboostbegin{}\def\mixboostend{}\else
\def\mixboostbegin{\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{graphicx}%
\begin{document}}\def\mixboostend{\end{document}}\fi
\mixboostbegin
"""
LATEX_FLOAT = r"""\begin{{table}}[!htbp]
\centering\footnotesize
\caption{{{title}}}\smallskip
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{\begin{{tabular}}{{{columns}}}
\hline
{header} \\
\hline
{rows}
\hline
\end{{tabular}}}}
\end{{table}}
"""


def field_lines(shown: Field, escape: Callable[[str], str], bold: str) -> list[str]:
    text = escape(" ".join(shown.text.split()))
    return [bold.format(text) if shown.bold else text, *filter(None, [escape(shown.detail)])]


def terminal_field(shown: Field) -> Text:
    text = Text.assemble((shown.text, "bold" if shown.bold else ""))
    return text.append("\n" + shown.detail, TONES[shown.tone]) if shown.detail else text
