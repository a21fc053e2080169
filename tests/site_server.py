"""Build and serve the site with a local Pyodide, for the browser test and the benchmark."""

import contextlib
import json
import shutil
import subprocess
import sys
from hashlib import sha256

import browser_driver
from metricsteps.cli import main
from metricsteps.cli.site import KERNEL_PACKAGES, PYODIDE_PACKAGES

REQUIRED_PACKAGES = [*PYODIDE_PACKAGES, *KERNEL_PACKAGES, "python-calamine"]
# PyPI has no WebAssembly wheel of the exact versions of these that Pyodide ships.
UNPINNED_PACKAGES = {"numpy", "python-calamine"}


def download_wheels(pyodide_directory):
    """Add wheels from PyPI to npm's Pyodide, which has only the runtime and the lock file."""
    lock_file = pyodide_directory / "pyodide-lock.json"
    lock = json.loads(lock_file.read_text(encoding="utf-8"))
    lock_entries = {
        name: lock["packages"][name] for name in iter_dependencies(REQUIRED_PACKAGES, lock)
    }
    requirements = [
        name if name in UNPINNED_PACKAGES else f"{name}=={entry['version']}"
        for name, entry in lock_entries.items()
    ]
    platform_option = f"--platform=pyemscripten_{lock['info']['abi_version']}_wasm32"
    python_option = f"--python-version={lock['info']['python']}"
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    command += [platform_option, python_option, "--only-binary=:all:", *requirements]
    subprocess.run(command, cwd=pyodide_directory, check=True)
    for wheel in pyodide_directory.glob("*.whl"):
        entry = lock_entries[normalize_package_name(wheel.name.split("-")[0])]
        entry.update(file_name=wheel.name, sha256=sha256(wheel.read_bytes()).hexdigest())
    lock_file.write_text(json.dumps(lock), encoding="utf-8")


def normalize_package_name(name):
    return name.lower().replace("_", "-")


def iter_dependencies(names, lock):
    for name in map(normalize_package_name, names):
        yield name
        yield from iter_dependencies(lock["packages"][name]["depends"], lock)


@contextlib.contextmanager
def serve_site(npm_pyodide, work_directory):
    """Yield the site's URL and directory. The URL has a path prefix, as on GitHub Pages."""
    pyodide = shutil.copytree(npm_pyodide, work_directory / "pyodide")
    site = work_directory / "host" / "course"
    download_wheels(pyodide)
    assert main(["site", "--out", str(site), "--pyodide", str(pyodide)]) == 0
    port = browser_driver.find_free_port()
    command = [sys.executable, "-m", "http.server", "--bind=127.0.0.1", str(port)]
    with browser_driver.run_server(command, port, work_directory / "log", cwd=site.parent):
        yield f"http://127.0.0.1:{port}/course/", site
