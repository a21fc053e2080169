"""`metricsteps site --preview`: serve a built site on loopback, to a browser with the token."""

import secrets
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .server import LOOPBACK, format_token_query, print_address, register_mime_types


def serve_preview(site_directory: Path) -> None:
    token = secrets.token_hex(24)
    # Browsers share cookies between ports, so each preview has its own cookie name.
    cookie = f"metricsteps-preview-{secrets.token_hex(4)}={token}"

    class AuthenticatedHandler(SimpleHTTPRequestHandler):
        def __init__(self, *args: Any) -> None:
            super().__init__(*args, directory=site_directory)

        def send_head(self) -> Any:
            """Authenticate a GET or HEAD request. The printed address sets the cookie."""
            cookies = self.headers.get("Cookie", "").split(";")
            if _equals_secret(self.path, "/" + format_token_query(token)):
                self.send_response(HTTPStatus.FOUND)
                self.send_header("Set-Cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Lax")
                self.send_header("Location", "/")
                self.end_headers()
            elif any(_equals_secret(request_cookie.strip(), cookie) for request_cookie in cookies):
                return super().send_head()
            else:
                self.send_error(HTTPStatus.FORBIDDEN, "Open the address shown in the terminal")
            return None

    register_mime_types()
    with ThreadingHTTPServer((LOOPBACK, 0), AuthenticatedHandler) as server:
        print_address(f"http://{LOOPBACK}:{server.server_port}/", token)
        print("To stop the server, press Ctrl+C.", flush=True)
        server.serve_forever()


def _equals_secret(text: str, secret: str) -> bool:
    return secrets.compare_digest(text.encode(), secret.encode())
