"""Add the published files of notebooks/, and no others, to the sdist and the wheel."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CourseBuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # an editable install reads notebooks/ in the checkout
            return
        course = runpy.run_path(str(Path(self.root, "lib/metricsteps/classroom/course_paths.py")))
        destination = "metricsteps/notebooks" if self.target_name == "wheel" else "notebooks"
        for file in course["list_course_files"]():
            source = str(course["NOTEBOOKS"] / file)
            build_data["force_include"][source] = f"{destination}/{file.as_posix()}"
