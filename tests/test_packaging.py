import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

from course_with_private_files import PUBLISHED_FILES, write_course
from metricsteps.classroom.course_paths import NOTEBOOKS, list_course_files

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EMPTY_NOTEBOOK = b'{"cells": [], "metadata": {}}'


def test_requirements_txt_agrees_with_pyproject():
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    requirements = [line for line in lines if not line.startswith("#")]
    assert requirements == [*PROJECT["dependencies"], "--editable ."]


def test_conda_environment_pins_python_and_installs_requirements_with_pip():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    python_version = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
    assert environment["channels"] == ["conda-forge", "nodefaults"]
    pip_section = {"pip": ["-r requirements.txt"]}
    assert environment["dependencies"] == [f"python={python_version}", "pip", pip_section]


def test_binder_environment_installs_the_checkout_on_the_oldest_supported_python():
    environment = yaml.safe_load((ROOT / "binder/environment.yml").read_text(encoding="utf-8"))
    python_version = PROJECT["requires-python"].removeprefix(">=")
    assert environment["dependencies"] == [f"python={python_version}", "pip"]
    assert "pip install --no-cache-dir ." in (ROOT / "binder/postBuild").read_text(encoding="utf-8")


def test_github_workflow_covers_every_supported_python():
    workflow = yaml.safe_load((ROOT / ".github/workflows/tests.yml").read_text(encoding="utf-8"))
    newest = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
    oldest = PROJECT["requires-python"].removeprefix(">=")
    assert workflow["jobs"]["test"]["strategy"]["matrix"]["python"] == [newest, oldest]


@pytest.mark.slow
def test_wheel_built_from_sdist_contains_library_and_course(tmp_path):
    build_command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build_command, check=True)
    [wheel] = tmp_path.glob("*.whl")
    installed = tmp_path / "installed"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    sources = [path for path in (ROOT / "lib").rglob("*.*") if "__pycache__" not in path.parts]
    assert sources
    for source in sources:
        assert (installed / source.relative_to(ROOT / "lib")).exists()

    # Only the unpacked wheel has this file, so its copy shows where the lessons came from.
    (installed / "metricsteps/notebooks/marker.ipynb").write_bytes(EMPTY_NOTEBOOK)
    copy_command = [sys.executable, "-m", "metricsteps", "lab", "--copy-only"]
    environment = os.environ | {"PYTHONPATH": str(installed)}
    subprocess.run(copy_command, cwd=tmp_path, env=environment, check=True)
    lessons = tmp_path / "metricsteps-lessons"
    assert (lessons / "marker.ipynb").exists()
    course_files = list(list_course_files())
    assert course_files
    for file in course_files:
        assert (lessons / file).read_bytes() == (NOTEBOOKS / file).read_bytes()


@pytest.mark.slow
def test_distributions_contain_no_private_files(tmp_path):
    for name in ["pyproject.toml", "hatch_build.py", "README.md"]:
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "lib", tmp_path / "lib")
    write_course(tmp_path / "notebooks")
    build_command = [
        sys.executable,
        "-m",
        "build",
        "--no-isolation",
        "--sdist",
        "--wheel",
        tmp_path,
    ]
    subprocess.run(build_command, check=True)
    with (
        zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel,
        tarfile.open(next(tmp_path.glob("dist/*.tar.gz"))) as sdist,
    ):
        for names in [wheel.namelist(), sdist.getnames()]:
            course = {name.partition("/notebooks/")[2] for name in names if "/notebooks/" in name}
            assert course == PUBLISHED_FILES
            assert not any(name.endswith("roster.csv") for name in names)


def test_git_ignores_default_output_directories_but_not_source(tmp_path):
    outputs = ["worksheets/key.html", "marks/marks.csv", "notebooks/worksheets/answers.csv"]
    sources = [
        "lib/metricsteps/classroom/worksheets/new.py",
        "tests/classroom/worksheets/test_new.py",
    ]
    shutil.copy(ROOT / ".gitignore", tmp_path)
    for name in [*outputs, *sources]:
        (tmp_path / name).parent.mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    command = ["git", "check-ignore", *outputs, *sources]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split() == outputs
