"""start.py with a real venv and pip, on a stub project that installs in a second, offline."""

import os
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import files

import pytest

PYPROJECT_TOML = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BUILD_BACKEND = """
import os, signal, zipfile

ECHO = "import sys; print(__file__, *sys.argv[1:]); sys.exit(os.environ['FAULT'] in __file__)"

def build_editable(wheel_directory, *_, **__):
    if os.environ["FAULT"] == "killed":
        os.kill(os.getppid(), signal.SIGTERM)  # the pip that the test started
    assert os.environ["FAULT"] != "offline"
    name = "metricsteps-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        for module in ["metricsteps", "ruff", "mypy", "pytest"]:
            wheel.writestr(module + ".py", "import os; " + ECHO)
        info = "metricsteps-1.dist-info/"
        wheel.writestr(info + "METADATA", "Metadata-Version: 2.1\\nName: metricsteps\\nVersion: 1")
        wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr(info + "RECORD", "")
    return name
"""


@pytest.fixture(scope="module")
def checkout(pytestconfig, tmp_path_factory):
    directory = tmp_path_factory.mktemp("start") / "my course"
    directory.mkdir()
    shutil.copy(pytestconfig.rootpath / "start.py", directory)
    (directory / "pyproject.toml").write_text(PYPROJECT_TOML, encoding="utf-8")
    (directory / "backend.py").write_text(BUILD_BACKEND, encoding="utf-8")
    assert run_start(directory).returncode == 0
    return directory


def run_start(checkout, *arguments, fault="no fault"):
    command = [sys.executable, checkout / "start.py", *arguments]
    environment = os.environ | {"FAULT": fault, "PYTHONPATH": ""}
    return subprocess.run(
        command, cwd=checkout.parent, env=environment, capture_output=True, text=True
    )


@pytest.mark.slow
def test_second_run_opens_lessons_without_installing(checkout):
    result = run_start(checkout, "--no-browser")
    assert result.stdout.endswith(
        f"metricsteps.py lab {checkout / 'metricsteps-lessons'} --no-browser\n"
    )
    assert result.stderr == ""


@pytest.mark.slow
def test_other_commands_pass_through_with_their_exit_status(checkout):
    result = run_start(checkout, "present", "--port", "9000", fault="metricsteps.py")
    assert result.stdout.endswith("metricsteps.py present --port 9000\n")
    assert result.returncode == 1


@pytest.mark.slow
def test_all_checks_run_and_any_failure_sets_exit_status(checkout):
    passed = run_start(checkout, "test", "-x")
    assert passed.returncode == 0
    assert passed.stdout.endswith(" --dist=loadfile -x\n")
    failed = run_start(checkout, "test", fault="ruff.py")
    assert failed.returncode == 1
    assert "mypy.py" in failed.stdout
    assert "pytest.py" in failed.stdout
    assert failed.stdout.endswith("loadfile\nFAILED: ruff check\nFAILED: ruff format --check\n")


@pytest.mark.slow
def test_failed_download_keeps_previous_install(checkout):
    failed = run_start(checkout, "site", fault="offline")
    assert failed.returncode == 1
    assert "run this again" in failed.stderr
    assert run_start(checkout, "present", fault="offline").returncode == 0


@pytest.mark.slow
def test_interrupted_install_rebuilds_venv(checkout):
    (checkout / "pyproject.toml").write_text(PYPROJECT_TOML + "# changed\n", encoding="utf-8")
    assert run_start(checkout, fault="killed").returncode == 1
    [corrupt_module] = checkout.glob(".venv-start/**/site-packages/pip/__init__.py")
    corrupt_module.write_text("broken(", encoding="utf-8")
    retried = run_start(checkout)
    assert retried.returncode == 0
    assert "metricsteps.py lab" in retried.stdout


@pytest.mark.slow
def test_venv_of_older_python_is_rebuilt_without_writing_to_stdout(checkout):
    [site_packages] = checkout.glob(".venv-start/**/site-packages")
    (site_packages / "old.pth").write_text("import sys; sys.version_info = (3, 11)")
    result = run_start(checkout, "explain", "pets.csv")
    assert result.stdout == f"{site_packages / 'metricsteps.py'} explain pets.csv\n"
    assert "Installing" in result.stderr
    assert not (site_packages / "old.pth").exists()


@pytest.mark.slow
def test_venv_is_rebuilt_after_in_place_python_upgrade(checkout):
    [site_packages] = checkout.glob(".venv-start/**/site-packages")
    site_packages.rename(site_packages.with_name("python3.11"))
    assert run_start(checkout).returncode == 0


@pytest.mark.slow
def test_library_is_importable_without_pth_file(checkout):
    (checkout / "lib").mkdir()
    (checkout / "lib/metricsteps.py").write_text("print('from lib')")
    output = run_start(checkout).stdout
    shutil.rmtree(checkout / "lib")
    assert output == "from lib\n"


@pytest.fixture
def start_globals(pytestconfig):
    return runpy.run_path(pytestconfig.rootpath / "start.py")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], []),
        (["-x", "--quick"], ["-m", "not browser and not notebook and not slow", "-x"]),
    ],
)
def test_only_quick_option_deselects_tests(start_globals, monkeypatch, arguments, expected):
    commands = []
    monkeypatch.setattr(subprocess, "call", lambda command, cwd: commands.append(command[2:]))
    assert start_globals["run_checks"](arguments) == 0
    assert [command[0] for command in commands] == ["ruff", "ruff", "mypy", "pytest"]
    assert commands[-1][1:] == [*start_globals["PARALLEL_ARGUMENTS"], *expected]


def test_missing_venv_is_not_usable(tmp_path, pytestconfig):
    script = shutil.copy(pytestconfig.rootpath / "start.py", tmp_path)
    assert runpy.run_path(script)["is_venv_usable"]() is False


def test_max_installed_path_length_covers_jupyterlab(start_globals):
    max_length = max(len(f"Lib/site-packages/{file}") for file in files("jupyterlab"))
    assert max_length <= start_globals["MAX_INSTALLED_PATH_LENGTH"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows' path limit depends on a setting.")
@pytest.mark.slow
def test_install_error_reports_path_length_limit(checkout, tmp_path):
    deep_directory = tmp_path
    while len(str(deep_directory)) < os.pathconf(tmp_path, "PC_PATH_MAX") - 100:
        deep_directory /= "d" * 40
    shutil.copytree(checkout, deep_directory, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    failed = run_start(deep_directory, fault="offline")
    assert "too deep" in failed.stderr and "network" not in failed.stderr.splitlines()[-1]
