"""Options, authentication and browser launch for the commands that start a server."""

import argparse
import mimetypes
import secrets
import threading
import webbrowser
from urllib.parse import urlencode

from jupyter_server.auth.identity import IdentityProvider
from tornado.web import Application, RequestHandler, url

LOOPBACK = "127.0.0.1"


def add_server_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=parse_port, help="the port to try first")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def build_server_arguments(options: argparse.Namespace) -> list[str]:
    """Return the arguments that JupyterLab and Voila share."""
    arguments = ["--Application.log_level=ERROR"]  # keep the address in view
    if options.port:
        arguments.append(f"--port={options.port}")
    if options.no_browser:
        arguments.append("--no-browser")
    return arguments


def parse_port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"port must be an integer from 1 to 65535, got {text!r}")
    return int(text)


def register_mime_types() -> None:
    """Override the Windows registry, which often maps .js to text/plain, so browsers block it."""
    for extension, mime_type in mimetypes.MimeTypes().types_map[True].items():  # Python's own table
        mimetypes.add_type(mime_type, extension)


def require_token(provider: IdentityProvider) -> None:
    """Generate a token unless the user configured one. An empty token disables authentication."""
    provider.token = provider.token.strip() or secrets.token_hex(24)
    provider.token_generated = False  # otherwise Jupyter logs the address too


def format_token_query(token: str) -> str:
    return "?" + urlencode({"token": token})


def print_address(address: str, token: str) -> None:
    print(f"Open {address}{format_token_query(token)}", flush=True)


def open_browser(app: Application, address: str, page_path: str, token: str) -> None:
    """Open `page_path` through a URL that redirects with `token` only once.

    Every user of a computer can read a browser's command line, so the token must not be on it.
    Jupyter uses a hidden redirect file instead, which snap browsers and WSL cannot read.
    """
    nonce, pending_queries = secrets.token_hex(16), [format_token_query(token)]

    class OneTimeRedirectHandler(RequestHandler):
        def get(self) -> None:
            self.redirect(page_path + (pending_queries.pop() if pending_queries else ""))

    # Insert the rule before any catch-all rule.
    app.default_router.rules.insert(0, url(f".*/{nonce}", OneTimeRedirectHandler))
    threading.Thread(target=webbrowser.open, args=[address + nonce], daemon=True).start()
