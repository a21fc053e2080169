"""Run the course from this directory. It needs nothing but Python.

python start.py               open your copy of the lessons, in metricsteps-lessons/
python start.py test          run the linter, the type checker and every test
python start.py test --quick  the same, without the browser, notebook and slow tests
python start.py COMMAND       run `metricsteps COMMAND`, such as present, worksheets or site
"""

from __future__ import annotations  # so that an old Python reaches the version check

import errno
import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
# Not .venv, which may be the user's own: this one is rebuilt without confirmation.
VENV_DIRECTORY = ROOT / ".venv-start"
VENV_PYTHON = str(
    VENV_DIRECTORY / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
)
INSTALL_STAMP = VENV_DIRECTORY / "installed.txt"  # identifies the last install; absent during one
MAX_INSTALLED_PATH_LENGTH = 155  # characters, relative to VENV_DIRECTORY
# One worker runs all the tests of a file, because they share servers and virtual environments.
PARALLEL_ARGUMENTS = ["--numprocesses=logical", "--maxprocesses=8", "--dist=loadfile"]
QUICK_ARGUMENTS = ["-m", "not browser and not notebook and not slow"]


def install_project(target: str) -> None:
    """Install the pip requirement `target` into the virtual environment, unless it is current."""
    project_hash = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    was_usable = is_venv_usable()
    previous_stamp = INSTALL_STAMP.read_text(encoding="utf-8") if was_usable else ""
    if project_hash + target in previous_stamp:  # ".[test]" also satisfies "."
        return
    notice = f"Installing into {VENV_DIRECTORY.name}. This takes a few minutes, once."
    print(notice, file=sys.stderr)
    INSTALL_STAMP.unlink(missing_ok=True)
    venv_command = [sys.executable, "-m", "venv", "--clear", str(VENV_DIRECTORY)]
    if not was_usable and run_setup_command(*venv_command):
        message = "Python could not make a virtual environment. See the lines above."
        sys.exit(get_path_length_hint() or message)
    status = run_setup_command(VENV_PYTHON, "-m", "pip", "install", "--editable", target)
    if status == 1 and was_usable:  # pip failed, as it does offline; the previous install is intact
        INSTALL_STAMP.write_text(previous_stamp, encoding="utf-8")
    if status:
        hint = "Check the lines above and the network, then run this again."
        sys.exit(f"The install failed. {get_path_length_hint() or hint}")
    INSTALL_STAMP.write_text(f"{project_hash}{target}\n", encoding="utf-8")


def is_venv_usable() -> bool:
    """Return whether the virtual environment is complete and not from an older Python.

    An in-place upgrade of Python leaves the environment without pip.
    """
    version_check = f"import pip, sys; sys.exit(sys.version_info < {sys.version_info[:2]})"
    try:
        subprocess.run([VENV_PYTHON, "-c", version_check], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return INSTALL_STAMP.exists()


def run_setup_command(*command: str) -> int:
    """Run `command` without stdin and stdout, which belong to the user's subcommand."""
    return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def get_path_length_hint() -> str:
    """Return a hint if the longest installed path exceeds the system's limit, or else "".

    Windows reports such a path as ENOENT.
    """
    probe_path = VENV_DIRECTORY / ("x" * MAX_INSTALLED_PATH_LENGTH)
    try:
        probe_path.touch()
        probe_path.unlink()
    except OSError as error:
        if VENV_DIRECTORY.exists() and error.errno in (errno.ENOENT, errno.ENAMETOOLONG):
            return (
                "This directory is too deep for JupyterLab's files: Windows allows 260 characters "
                "in a path. Move it somewhere short, such as C:\\metricsteps, and run this again."
            )
    return ""


def run_checks(arguments: list[str]) -> int:
    """Run ruff, mypy and pytest, and return 1 if any fails. pytest gets `arguments`."""
    pytest_arguments = [*PARALLEL_ARGUMENTS, *(QUICK_ARGUMENTS if "--quick" in arguments else [])]
    pytest_arguments += [argument for argument in arguments if argument != "--quick"]
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["pytest", *pytest_arguments],
    ]
    statuses = [subprocess.call([VENV_PYTHON, "-m", *check], cwd=ROOT) for check in checks]
    for check, status in zip(checks, statuses):
        if status:
            print("FAILED:", *check)
    return int(any(statuses))


def run_metricsteps(arguments: list[str]) -> int:
    process = subprocess.Popen([VENV_PYTHON, "-m", "metricsteps", *arguments])
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Jupyter handles Ctrl+C, and asks to confirm
    signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    return process.wait()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 14):
        sys.exit(f"The course needs Python 3.14 or newer, and this is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments = ["lab", str(ROOT / "metricsteps-lessons"), *arguments]
    command = arguments[0]
    install_project(f".[{command}]" if command in ("site", "test") else ".")
    # The install points to lib/ with a .pth file, which Python skips if iCloud marks it hidden.
    search_paths = [str(ROOT / "lib"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search_paths))
    return run_checks(arguments[1:]) if command == "test" else run_metricsteps(arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to start again.")
