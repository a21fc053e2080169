"""A complete report in LaTeX: a fragment for any document, or a document for XeLaTeX."""

import re
import unicodedata

from .document import TITLE, ReportDocument
from .latex_math import LATEX_PRINTER, SYMBOLS

# Fonts that come with Linux, Windows and macOS. Without any, TeX keeps its own.
TEXT_FONTS = ["DejaVu Serif", "Cambria", "Times New Roman"]
CJK_FONTS = ["Noto Serif CJK SC", "Microsoft YaHei", "Songti SC"]
CJK = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
MAX_UNBROKEN_LENGTH = 16

PREAMBLE = r"""% !TEX program = xelatex
\documentclass[11pt]{article}
\usepackage[a4paper,margin=2.2cm]{geometry}
\usepackage{amsmath,array,booktabs,fontspec,graphicx,longtable,parskip}
\defaultfontfeatures[\rmfamily]{Scale=MatchLowercase}
\setcounter{LTchunksize}{2000}% the columns line up after one run
% A character that the font lacks is shown by its code, not left out.
\newcommand\glyph[2]{\iffontchar\font"#2 #1\else[U+#2]\fi}
% One step of a working, shrunk if it is wider than the page.
\newcommand\step[1]{\sbox0{$\displaystyle{}#1$}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\newenvironment{working}{\par\noindent\minipage{\linewidth}\raggedright
  \lineskiplimit=6pt\lineskip=6pt}{\endminipage\par\medskip}"""


class FragmentRenderer:
    """Needs only amsmath. Letters outside ASCII are left to the fonts of the host document."""

    step_template = r"\mbox{$\displaystyle{}%s$}"
    begin_working = r"\begin{flushleft}\lineskiplimit=6pt\lineskip=6pt"
    end_working = r"\end{flushleft}"
    # In TeX's oldest font encoding, these code points have other glyphs.
    ESCAPES = {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*-'`"},  # prevents \\[...] and ligatures
        **{sign: f"${symbol}$" for sign, symbol in SYMBOLS.items()},
        "²": "$^2$",
        "<": "$<$",
        ">": "$>$",
        "|": "$|$",
        "\\": r"\textbackslash{}",
        "^": r"\^{}",
        "~": r"\~{}",
        '"': r"\texttt{\char34}",
    }

    def _escape_character(self, character: str) -> str:
        return self.ESCAPES.get(character, character)

    def _escape_text(self, text: str) -> str:
        def escape(character: str) -> str:
            is_invisible = unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
            return " " if is_invisible else self._escape_character(character)

        return " ".join(
            (r"\allowbreak{}" if len(word) > MAX_UNBROKEN_LENGTH else "").join(map(escape, word))
            for word in text.split(" ")
        )

    def _render_rows(self, document: ReportDocument, rule: str) -> list[str]:
        header, class_rows, summary_rows = (
            [" & ".join(map(self._escape_text, row)) + r" \\" for row in rows]
            for rows in ([document.header], *document.blocks)
        )
        return [*header, rule, *class_rows, rule, *summary_rows]

    def _render_table(self, document: ReportDocument) -> list[str]:
        rows = self._render_rows(document, r"\hline")
        return [r"\begin{center}\begin{tabular}{rrrrr}", *rows, r"\end{tabular}\end{center}"]

    def render_body(self, document: ReportDocument) -> list[str]:
        printer = LATEX_PRINTER
        lines = self._render_table(document)
        for heading, workings in document.sections:
            lines.append(rf"\subsection*{{{self._escape_text(heading)}}}")
            for steps in workings:
                chain = [*steps.symbolic_steps, *steps.numeric_steps]
                lines += [
                    self.begin_working,
                    rf"{self._escape_text(steps.rule)}\par\smallskip",
                    rf"\textbf{{{self._escape_text(steps.title)}}}",
                    *(
                        self.step_template
                        % f"{printer.format_relation(sign)} {printer.format_expression(expr)}"
                        for sign, expr in chain
                    ),
                    *(
                        rf"\par\smallskip\emph{{{self._escape_text(remark)}}}"
                        for remark in steps.remarks
                    ),
                    self.end_working,
                ]
        if document.notes:
            items = (rf"\item {self._escape_text(note)}" for note in document.notes)
            lines += [r"\subsection*{Notes}", r"\begin{itemize}", *items, r"\end{itemize}"]
        return lines


class DocumentRenderer(FragmentRenderer):
    """Needs PREAMBLE, and compiles with any class names and any number of classes."""

    step_template = r"\step{%s}"
    begin_working, end_working = r"\begin{working}", r"\end{working}"

    def _escape_character(self, character: str) -> str:
        if character.isascii():
            is_safe = character.isalnum() or character in " .,:;()/+="
            return character if is_safe else rf"\symbol{{{ord(character)}}}{{}}"
        return (
            character if CJK.match(character) else rf"\glyph{{{character}}}{{{ord(character):04X}}}"
        )

    def _render_table(self, document: ReportDocument) -> list[str]:
        is_long = max(len(name) for name, *_ in document.blocks[0]) > MAX_UNBROKEN_LENGTH
        name_column = r">{\raggedleft\arraybackslash}p{0.4\linewidth}" if is_long else "r"
        return [
            rf"\begin{{longtable}}[l]{{{name_column}rrrr}}",
            r"\toprule",
            *self._render_rows(document, r"\midrule"),
            r"\bottomrule\end{longtable}",
        ]


def render_fragment(document: ReportDocument) -> str:
    return "\n".join(FragmentRenderer().render_body(document)) + "\n"


def render_document(document: ReportDocument) -> str:
    body = [rf"\section*{{{TITLE}}}", *DocumentRenderer().render_body(document)]
    fonts = [_build_font_fallback("setmainfont", TEXT_FONTS)]
    if any(map(CJK.search, body)):
        fonts += [r"\usepackage{xeCJK}", _build_font_fallback("setCJKmainfont", CJK_FONTS)]
    return "\n".join(
        [PREAMBLE, *fonts, r"\begin{document}\raggedright", *body, "\\end{document}\n"]
    )


def _build_font_fallback(command: str, fonts: list[str]) -> str:
    fallback = ""
    for font in reversed(fonts):
        fallback = (
            rf"\IfFontExistsTF{{{font}}}{{\{command}{{{font}}}[Ligatures=TeXOff]}}{{{fallback}}}"
        )
    return fallback
