"""`metricsteps lab`: copy the lessons to a directory and open them in JupyterLab."""

import argparse
from pathlib import Path

from ..classroom.course_paths import FIRST_LESSON
from ..classroom.lesson_updates import copy_lessons
from .server import add_server_options, build_server_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        nargs="?",
        type=Path,
        default="metricsteps-lessons",
        metavar="DIRECTORY",
        help="where your copies go (default: %(default)s); your work there is always kept",
    )
    parser.add_argument("--copy-only", action="store_true", help="stop after the copy")
    add_server_options(parser)


def run_command(options: argparse.Namespace) -> None:
    directory = options.directory.expanduser().resolve()
    copy_lessons(directory)
    print(f"Your lessons are in {directory}", flush=True)
    if options.copy_only:
        return
    from .lab_server import run_lab_server

    print("Starting JupyterLab. To stop it, press Ctrl+C twice here.", flush=True)
    run_lab_server(
        [
            "--allow-root",  # in a container there is often no other user
            f"--ServerApp.root_dir={directory}",
            f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}",
            *build_server_arguments(options),
        ]
    )
