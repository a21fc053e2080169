import ast
import inspect
import pkgutil
import pydoc

import metricsteps as ms


def test_completion_help_and_type_checkers_see_the_same_names():
    imports = (
        n for n in ast.walk(ast.parse(inspect.getsource(ms))) if isinstance(n, ast.ImportFrom)
    )
    typed = {alias.name for node in imports if node.level for alias in node.names}
    assert typed == set(ms.__all__) == set(dir(ms))
    assert all(hasattr(ms, name) for name in ms.__all__)
    assert "from_report(report" in pydoc.render_doc(ms, renderer=pydoc.plaintext)


def test_no_function_shadows_a_module():
    for package in (ms, ms.explore):
        functions = {n for n in package.__all__ if not inspect.ismodule(getattr(package, n))}
        assert not functions & {module.name for module in pkgutil.iter_modules(package.__path__)}
