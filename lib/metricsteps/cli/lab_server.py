"""JupyterLab, with a static fallback for each widget whose kernel has stopped."""

from typing import Any
from urllib.parse import urljoin

from jupyter_server.auth.identity import PasswordIdentityProvider
from jupyter_server.auth.login import LoginHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from jupyterlab.labapp import LabApp

from .server import LOOPBACK, open_browser, print_address, require_token

WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE_MIME_TYPE = "application/vnd.jupyter.widget-state+json"
MISSING_WIDGET_HTML = (
    "<p>A widget was here. Run the cells down to here (Shift+Enter) to use it.</p>"
)


class Notebooks(AsyncLargeFileManager):
    """A contents manager that removes stale widget views from the notebooks that it serves.

    JupyterLab prefers a saved widget view to its static fallback, and shows an error if the widget
    no longer exists. The file on disk is not changed.
    """

    async def get(
        self, path: str, content: bool = True, type: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        model = await super().get(path, content, type, *args, **kwargs)  # type: ignore[no-untyped-call]
        if not content or type != "notebook":  # Jupyter gives no type when it signs or copies one
            return model
        notebook = model["content"]
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        widgets = [
            output.data for output in outputs if WIDGET_VIEW_MIME_TYPE in output.get("data", {})
        ]
        try:
            live_model_ids = await self._fetch_kernel_comm_ids(model["path"]) if widgets else set()
        except TimeoutError:  # the kernel is busy with a cell, so its widgets still exist
            return model
        saved_state = notebook.metadata.get("widgets", {}).get(WIDGET_STATE_MIME_TYPE, {})
        live_model_ids.update(saved_state.get("state", {}))
        for data in widgets:
            if data[WIDGET_VIEW_MIME_TYPE].get("model_id") not in live_model_ids:
                del data[WIDGET_VIEW_MIME_TYPE]
                if data.keys() <= {"text/plain"}:
                    data["text/html"] = MISSING_WIDGET_HTML
        return model

    async def _fetch_kernel_comm_ids(self, path: str) -> set[str]:
        server: Any = self.parent
        if not await server.session_manager.session_exists(path):
            return set()
        session = await server.session_manager.get_session(path=path)
        client = server.kernel_manager.get_kernel(session["kernel"]["id"]).client()
        try:
            return set((await client.comm_info(reply=True, timeout=5))["content"]["comms"])
        finally:
            client.stop_channels()


class AuthenticatedLabServer(ServerApp):
    """Listens on loopback and requires authentication, regardless of the user's configuration."""

    def init_configurables(self) -> None:
        self.ip = LOOPBACK
        self.identity_provider_class = PasswordIdentityProvider
        self.login_handler_class = LoginHandler  # any other class replaces the identity provider
        super().init_configurables()
        require_token(self.identity_provider)

    def start_app(self) -> None:
        super().start_app()
        address = urljoin(self.connection_url, self.default_url)
        # The socket is bound by an earlier callback.
        self.io_loop.add_callback(print_address, address, self.identity_provider.token)

    def launch_browser(self) -> None:
        token = str(self.identity_provider.token)
        open_browser(self.web_app, self.connection_url, self.default_url, token)


def run_lab_server(arguments: list[str]) -> None:
    LabApp.serverapp_class = AuthenticatedLabServer
    contents_manager_argument = f"--ServerApp.contents_manager_class={__name__}.Notebooks"
    LabApp.launch_instance([contents_manager_argument, *arguments])  # type: ignore[no-untyped-call]
