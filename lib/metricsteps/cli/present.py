"""`metricsteps present [FILE]`: serve the playground through Voila, for a projector."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from jupyter_server.auth.identity import PasswordIdentityProvider
from tornado.ioloop import IOLoop
from voila.app import Voila

from ..classroom.course_paths import NOTEBOOKS, PLAYGROUND_NOTEBOOK
from ..readers.dispatch import read
from .read_arguments import add_read_arguments, get_read_arguments
from .server import (
    LOOPBACK,
    add_server_options,
    build_server_arguments,
    open_browser,
    print_address,
    register_mime_types,
    require_token,
)

# Voila's page waits for two icon stylesheets from the internet. This policy blocks both.
CONTENT_SECURITY_POLICY = "frame-ancestors 'self'; style-src 'self' 'unsafe-inline'"


class AuthenticatedVoila(Voila):  # type: ignore[misc]
    """Requires authentication, regardless of the user's configuration."""

    def init_settings(self) -> Any:
        self.identity_provider_class = PasswordIdentityProvider
        settings = super().init_settings()
        require_token(self.identity_provider)
        return settings

    def listen(self) -> None:
        token = self.identity_provider.token
        # The port is known only when the loop starts, and `listen` does not return before it ends.
        IOLoop.current().add_callback(lambda: print_address(self.connection_url, token))
        super().listen()

    def launch_browser(self) -> None:
        open_browser(self.app, self.connection_url, self.base_url, self.identity_provider.token)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        type=lambda name: str(Path(name).expanduser().absolute()),
        metavar="FILE",
        help="your own predictions, matrix or printed report, to open the explorers on",
    )
    add_server_options(parser)
    add_read_arguments(parser)


def run_command(options: argparse.Namespace) -> None:
    notebook = json.loads((NOTEBOOKS / PLAYGROUND_NOTEBOOK).read_bytes())
    if read_arguments := get_read_arguments(options):
        if not options.file:
            raise ValueError(f"{next(iter(read_arguments))}= requires a FILE to read.")
        read(**read_arguments)  # report an error in the terminal, not on the projector
        report = f"ms.read(**json.loads({json.dumps(read_arguments)!r}))"
        code = f"import json, metricsteps as ms; ms.explore.playground({report})"
        notebook["cells"][-1]["source"] = code
    register_mime_types()
    with tempfile.TemporaryDirectory() as directory:
        notebook_path = Path(directory, PLAYGROUND_NOTEBOOK)
        notebook_path.write_text(json.dumps(notebook), encoding="utf-8")
        AuthenticatedVoila.launch_instance(
            [
                str(notebook_path),
                f"--Voila.ip={LOOPBACK}",
                f"--Voila.root_dir={directory}",  # Voila serves the files there without a token
                "--Voila.auto_token=True",  # otherwise JUPYTER_TOKEN is ignored
                "--show_tracebacks=True",  # the file is read again at each reload
                *build_server_arguments(options),
            ],
            tornado_settings={"headers": {"Content-Security-Policy": CONTENT_SECURITY_POLICY}},
        )
