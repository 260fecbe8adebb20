"""A sheet of entries as CSV, plain text, Markdown or LaTeX. In each, text stays text."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from tabulate import tabulate

from made_bench.spreadsheet import guarded


@dataclass(frozen=True)
class Entry:
    text: str = ""
    number: bool = False
    bold: bool = False
    notes: list[str] = field(default_factory=list)


Line = list[Entry]


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    blocks: list[list[Line]]  # of lines that belong together
    title: str = ""
    legend: str = ""

    @property
    def lines(self) -> list[Line]:
        return [line for block in self.blocks for line in block]

    def footnotes(self) -> dict[str, int]:
        notes = dict.fromkeys(note for line in self.lines for entry in line for note in entry.notes)
        return {note: number for number, note in enumerate(notes, 1)}

    def alignment(self) -> list[str]:
        numeric = {i for line in self.lines for i, entry in enumerate(line) if entry.number}
        return ["right" if i in numeric else "left" for i in range(len(self.header))]


def to_csv(sheet: Sheet) -> str:
    def text(entry: Entry) -> str:
        return entry.text if entry.number else guarded(entry.text)

    file = io.StringIO()
    lines = [sheet.header, *([_one_line(text(entry)) for entry in line] for line in sheet.lines)]
    csv.writer(file, lineterminator="\n").writerows(lines)
    return file.getvalue()


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


@dataclass(frozen=True)
class _Dialect:
    escape: Callable[[str], str]
    bold: str
    mark: str
    minus: str = "-"

    def text(self, text: str) -> str:
        return self.escape(_one_line(text))

    def line(self, line: Line, footnotes: dict[str, int]) -> list[str]:
        return [self._entry(entry, footnotes) for entry in line]

    def _entry(self, entry: Entry, footnotes: dict[str, int]) -> str:
        text = self.text(entry.text)
        text = text.replace("-", self.minus) if entry.number else text
        text = self.bold % text if entry.bold else text
        marks = ",".join(str(footnotes[note]) for note in entry.notes)
        return text + self.mark % marks if marks else text

    def notes(self, footnotes: dict[str, int]) -> list[str]:
        return [f"{self.mark % n} {self.text(note)}".strip() for note, n in footnotes.items()]


_LATEX_SPECIALS = str.maketrans(
    {char: "\\" + char for char in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
    | {char: f"{{{char}}}" for char in "[]*"}  # after a line's end they would be its options
)
# An underscore inside a word is no markup.
_MARKDOWN_SPECIALS = re.compile(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])")

_PLAIN = _Dialect(str, "%s", " [%s]")
_MARKDOWN = _Dialect(
    lambda text: _MARKDOWN_SPECIALS.sub(r"\\\g<0>", text), "**%s**", "<sup>%s</sup>"
)
_LATEX = _Dialect(
    lambda text: text.translate(_LATEX_SPECIALS),
    r"\textbf{%s}",
    r"\rlap{\textsuperscript{%s}}",
    minus="$-$",
)


def _grid(sheet: Sheet, dialect: _Dialect, style: str) -> str:
    footnotes = sheet.footnotes()
    lines = [dialect.line(line, footnotes) for line in sheet.lines]
    return tabulate(lines, sheet.header, style, disable_numparse=True, colalign=sheet.alignment())


def to_text(sheet: Sheet) -> str:
    notes = _PLAIN.notes(sheet.footnotes())
    return "\n".join([sheet.title, _grid(sheet, _PLAIN, "simple"), *notes]) + "\n"


def to_markdown(sheet: Sheet) -> str:
    parts = [f"### {sheet.title}", _grid(sheet, _MARKDOWN, "pipe"), sheet.legend]
    return "\n\n".join([*parts, *_MARKDOWN.notes(sheet.footnotes())]) + "\n"


def to_latex(sheet: Sheet) -> str:
    footnotes = sheet.footnotes()
    body = [" & ".join(map(_LATEX.text, sheet.header)) + r" \\", r"\midrule"]
    for index, block in enumerate(sheet.blocks):
        body += [r"\addlinespace"] if index else []
        body += [" & ".join(_LATEX.line(line, footnotes)) + r" \\" for line in block]
    notes = [rf"\textsuperscript{{{n}}}{_LATEX.text(note)}\par" for note, n in footnotes.items()]
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        rf"\caption{{{_LATEX.text(f'{sheet.title}. {sheet.legend}')}}}",
        r"\medskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(side[0] for side in sheet.alignment())}}}",
        r"\toprule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}\par",
        r"\smallskip\footnotesize",
        *notes,
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
