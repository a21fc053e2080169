"""The hooks of conftest.py and the npm cache, which must also work under pytest-xdist."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import npm_packages

TESTS_DIRECTORY = Path(__file__).parent
SAMPLE_TESTS = """
import pytest

def test_blas_has_one_thread():
    import numpy, threadpoolctl
    assert all(pool["num_threads"] == 1 for pool in threadpoolctl.threadpool_info())

def test_skipped():
    pytest.skip()
"""
FAILING_TEST = "def test_failing(): assert False"


@pytest.mark.slow
@pytest.mark.parametrize(("ci", "expected_status"), [("", 0), ("true", 1)])
def test_parallel_run_applies_markers_thread_limit_and_skip_rule(tmp_path, ci, expected_status):
    shutil.copy(TESTS_DIRECTORY.parent / "pyproject.toml", tmp_path)
    for directory in ["browser", "notebooks"]:
        (tmp_path / "tests" / directory).mkdir(parents=True)
        (tmp_path / "tests" / directory / "test_marked.py").write_text(FAILING_TEST)
    for name in ["conftest.py", "npm_packages.py"]:
        shutil.copy(TESTS_DIRECTORY / name, tmp_path / "tests")
    (tmp_path / "tests/test_sample.py").write_text(SAMPLE_TESTS)
    environment = {name: value for name, value in os.environ.items() if "_THREADS" not in name}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-n2", "-m", "not browser and not notebook"],
        cwd=tmp_path,
        env=environment | {"CI": ci},
        capture_output=True,
        text=True,
    )
    assert "= 1 passed, 1 skipped" in result.stdout
    assert result.stdout.count("No test may skip") == expected_status
    assert result.returncode == expected_status


def test_npm_cache_keeps_the_package_of_a_concurrent_worker(tmp_path, monkeypatch):
    expected_directory = tmp_path / f"pyodide@{npm_packages.NPM_VERSIONS['pyodide']}"

    def install_concurrently(command, check):
        prefix = command[command.index("--prefix") + 1]
        for directory in [Path(prefix, "node_modules/pyodide"), expected_directory]:
            directory.mkdir(parents=True)
            (directory / "package.json").touch()

    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(subprocess, "run", install_concurrently)
    assert npm_packages.fetch_npm_package("pyodide", tmp_path) == expected_directory
    assert list(tmp_path.iterdir()) == [expected_directory]
