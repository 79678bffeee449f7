"""One table, for the terminal, Markdown, LaTeX and CSV."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import rich.table
from rich import box
from rich.console import Console, Group
from rich.text import Text

from mixboost.atomic import write_atomically
from mixboost.report import escaping

LATEX_LINES_PER_PAGE = 60
PIPED_WIDTH = 170
TONES = {"good": "green", "bad": "red", "other": "yellow", "": "dim"}


class Field(NamedTuple):
    """A table cell, with an optional second line in small print."""

    text: str
    detail: str = ""
    bold: bool = False
    tone: str = ""


@dataclass
class Table:
    name: str  # of its files
    title: str
    header: Sequence[str]
    body: Sequence[Sequence[Any]]  # of Field or plain text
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
            grid.add_row(*map(terminal_cell, row))
        console = Console()
        console.width = console.width if console.is_terminal else PIPED_WIDTH
        console.print(Group(Text(self.title, style="bold"), grid))
        for note in [*self.notes, ""]:
            console.print(Text(note), soft_wrap=True)

    def write(self, folder: Path) -> None:
        write_atomically(folder / f"{self.name}.md", self.markdown())
        write_atomically(folder / f"{self.name}.tex", self.latex())
        write_atomically(folder / f"{self.name}.csv", escaping.csv(self.data))

    def markdown(self) -> str:
        lines = [list(map(escaping.markdown, self.header)), ["---"] * len(self.header)]
        lines += [
            ["<br>".join(cell_lines(cell, escaping.markdown, "**{}**")) for cell in row]
            for row in self.rows
        ]
        grid = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        notes = "".join(f"- {escaping.markdown(note)}\n" for note in self.notes)
        return f"## {escaping.markdown(self.title)}\n\n{grid}\n{notes}".rstrip() + "\n"

    def latex(self) -> str:
        def cell_text(cell: Field) -> str:
            lines = cell_lines(cell, escaping.latex, r"\textbf{{{}}}")
            if len(lines) == 1:
                return lines[0]
            return r"\begin{tabular}[t]{@{}l@{}}" + r"\\\scriptsize ".join(lines) + r"\end{tabular}"

        header = " & ".join(map(escaping.latex, self.header))
        rows = [" & ".join(map(cell_text, row)) + r" \\" for row in self.rows]
        step = LATEX_LINES_PER_PAGE // (1 + any(c.detail for row in self.rows for c in row))
        floats = [
            LATEX_FLOAT.format(
                title=escaping.latex(self.title + " (continued)" * bool(start)),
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


def cell_lines(cell: Field, escape: Callable[[str], str], bold: str) -> list[str]:
    text = escape(" ".join(cell.text.split()))
    return [bold.format(text) if cell.bold else text, *filter(None, [escape(cell.detail)])]


def terminal_cell(cell: Field) -> Text:
    text = Text.assemble((cell.text, "bold" if cell.bold else ""))
    return text.append("\n" + cell.detail, TONES[cell.tone]) if cell.detail else text


def write_scores(scores: pd.DataFrame, path: Path) -> None:
    write_atomically(path, escaping.csv(scores))
