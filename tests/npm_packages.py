"""The pinned npm packages that the browser tests and the benchmarks use."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

NPM_VERSIONS = {"axe-core": "4.14.2", "pyodide": "314.0.8"}


def fetch_npm_package(name, cache_directory):
    """Return the directory of package `name` in `cache_directory`. Download it if it is absent."""
    specifier = f"{name}@{NPM_VERSIONS[name]}"
    package_directory = cache_directory / specifier
    if package_directory.exists():
        return package_directory
    npm = shutil.which("npm") or pytest.skip(f"This test needs `npm` to fetch {name}.")
    with tempfile.TemporaryDirectory(dir=cache_directory) as prefix:
        command = [npm, "install", "--ignore-scripts", "--prefix", prefix, specifier]
        subprocess.run(command, check=True)
        try:
            Path(prefix, "node_modules", name).rename(package_directory)
        except OSError:
            # The rename is atomic, so a directory from another pytest-xdist worker is complete.
            if not package_directory.exists():
                raise
    return package_directory
