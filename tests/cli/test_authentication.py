"""Each server prints a working URL with a token, and rejects clients without the token."""

import contextlib
import json
import os
import re
import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psutil
import pytest
from jupyter_server.auth import passwd

import browser_driver

CONFIG_FILES = ["jupyter_server_config", "jupyter_lab_config", "jupyter_notebook_config", "voila"]
APPLICATIONS = ["ServerApp", "LabApp", "NotebookApp", "Voila"]
ANONYMOUS_PROVIDER = """
from jupyter_server.auth.identity import IdentityProvider, User
class Provider(IdentityProvider):
    def get_user(self, handler):
        return User("anyone")
"""
# The contents of every configuration file, and the environment variables.
CONFIGURATIONS = {
    "default": ({}, {}),
    "empty token": ({"IdentityProvider": {"token": ""}}, {}),
    "deprecated options": (
        {name: {"token": "", "password": "", "ip": "127.0.0.2"} for name in APPLICATIONS},
        {},
    ),
    "password": ({"PasswordIdentityProvider": {"hashed_password": passwd("secret")}}, {}),
    "token variable": ({}, {"JUPYTER_TOKEN": "a+b&c\n"}),
    "custom provider": (
        {name: {"identity_provider_class": "anonymous.Provider"} for name in APPLICATIONS},
        {},
    ),
}


@contextlib.contextmanager
def run_server(directory, arguments, variables):
    """Yield the printed address, after checking that the server listens on 127.0.0.1 only."""
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    environment = os.environ | dict.fromkeys(names, str(directory)) | variables
    command = [sys.executable, "-m", "metricsteps", *arguments]
    with subprocess.Popen(
        command, cwd=directory, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(line for line in server.stdout if line.startswith("Open ")).split()[1]
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\S*\?token=\S+", address)
            sockets = psutil.Process(server.pid).net_connections()
            assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {
                "127.0.0.1"
            }
            yield address
        finally:
            server.terminate()


def create_client():
    return build_opener(ProxyHandler({}), HTTPCookieProcessor())


def is_served(client, address):
    try:
        with client.open(address) as response:
            return urlsplit(response.url).path != "/login"
    except HTTPError as error:
        with error:
            assert error.code == 403
        return False


def assert_requires_token(address, path):
    client, protected_url = create_client(), urljoin(address, path)
    assert not is_served(client, protected_url)
    assert not is_served(client, f"{protected_url}?token=")
    assert not is_served(client, f"{address}0")
    assert is_served(client, address)
    assert is_served(client, protected_url)


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
@pytest.mark.parametrize(("command", "path"), [("lab", "/api/contents"), ("present", "/")])
@pytest.mark.slow
def test_jupyter_servers_require_the_printed_token(tmp_path, command, path, configuration):
    config, variables = CONFIGURATIONS[configuration]
    for name in CONFIG_FILES:
        (tmp_path / f"{name}.json").write_text(json.dumps(config), encoding="utf-8")
    (tmp_path / "anonymous.py").write_text(ANONYMOUS_PROVIDER, encoding="utf-8")
    arguments = [command, "--no-browser", f"--port={browser_driver.find_free_port()}"]
    with run_server(tmp_path, arguments, variables) as address:
        assert_requires_token(address, path)
        assert address.endswith("=a%2Bb%26c") == ("JUPYTER_TOKEN" in variables)


def test_site_preview_requires_the_printed_token(tmp_path):
    (tmp_path / "jupyter-lite.json").touch()
    with run_server(tmp_path, ["site", "--preview", "."], {}) as address:
        assert_requires_token(address, "/jupyter-lite.json")
