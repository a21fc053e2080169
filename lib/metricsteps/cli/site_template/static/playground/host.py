"""A minimal replacement for a Jupyter kernel, in Pyodide. Widgets use it through `comm`."""

import json
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import comm


class IPythonStub(ModuleType):
    """Replaces IPython, which is slow to load. ipywidgets imports it only to look for a shell."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *_, **__: None


def open_playground(post_message: Callable[[str], None]) -> str:
    class WorkerComm(comm.base_comm.BaseComm):
        def publish_msg(self, msg_type: str, data: Any = None, *_: Any, **__: Any) -> None:
            post_message(
                json.dumps({"id": self.comm_id, "kind": msg_type, "state": data.get("state")})
            )

    comm.create_comm = WorkerComm
    for name in ["IPython", "IPython.display", "IPython.core.interactiveshell"]:
        sys.modules[name] = IPythonStub(name)
    from metricsteps.explore import playground

    return str(playground().model_id)


def receive_message(comm_id: str, content: str, *buffers: Any) -> None:
    data = {"method": "custom", "content": json.loads(content)}
    memory_views = [buffer.to_memoryview() for buffer in buffers]
    if target_comm := comm.get_comm_manager().get_comm(comm_id):
        target_comm.handle_msg({"content": {"data": data}, "buffers": memory_views})
