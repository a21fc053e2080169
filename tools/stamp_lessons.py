"""Mark the notebooks as a released edition: python tools/stamp_lessons.py"""

import nbformat

from metricsteps.classroom.course_paths import NOTEBOOKS
from metricsteps.classroom.lesson_updates import compute_fingerprint


def stamp_edition(notebook):
    notebook["metadata"]["metricsteps"] = {"edition": compute_fingerprint(notebook)}


if __name__ == "__main__":
    for path in NOTEBOOKS.glob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        stamp_edition(notebook)
        path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
