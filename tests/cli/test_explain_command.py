import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import metricsteps as ms
from metricsteps.cli import main
from metricsteps.cli.export_formats import EXPORT_FORMATS

REPORT = ms.examples.cat_fish_hen
CHINESE_CSV = "真实,预测\n猫,猫\n狗,猫\n鸟,鸟\n鸟,猫\n"


@pytest.fixture
def run_explain(tmp_path, capsys):
    def run_explain(text, *arguments):
        (tmp_path / "data").write_text(text, encoding="utf-8")
        status = main(["explain", str(tmp_path / "data"), *arguments])
        return status, *capsys.readouterr()

    return run_explain


@pytest.mark.parametrize("format_name", EXPORT_FORMATS)
def test_output_matches_exporter(run_explain, format_name, tmp_path):
    status, out, err = run_explain(CHINESE_CSV, "--format", format_name)
    assert (status, out, err) == (0, EXPORT_FORMATS[format_name](ms.read(tmp_path / "data")), "")


def test_options_are_passed_to_report(run_explain):
    options = "--true a --pred b --weight w --labels 2,1,9 --target-names x,y,z --digits 3 --beta 2"
    _, out, _ = run_explain(
        "a,b,w\n1,1,2\n2,1,1\n2,2,3\n", *options.split(), "--zero-division", "nan"
    )
    expected = ms.explain(
        *([1, 2, 2], [1, 1, 2]),
        sample_weight=[2, 1, 3],
        labels=[2, 1, 9],
        target_names=[*"xyz"],
        digits=3,
        beta=2,
        zero_division=float("nan"),
    )
    assert out.startswith(str(expected))


@pytest.mark.parametrize(
    "text",
    [
        str(REPORT),
        json.dumps(REPORT.as_dict()),
        pd.DataFrame(REPORT.as_dict()).T.to_csv(),
        pd.DataFrame(REPORT.as_dict()).T.to_csv(sep=";", decimal=","),
        f"{REPORT.matrix}\n{REPORT}",
    ],
    ids=["printed", "output_dict", "CSV", "decimal commas", "under its matrix"],
)
def test_printed_report_is_explained(run_explain, text):
    status, out, _ = run_explain(text)
    assert status == 0 and REPORT.macro.f1.text() in out


@pytest.mark.parametrize(
    ("text", "arguments", "expected_message"),
    [
        ("a,b\nx,y\n", [], "--true"),
        ("[[1, 2], [3, 4]]", [], "--rows"),
        (CHINESE_CSV, ["--digits", "-1"], "digits must be"),
        (str(REPORT), ["--digits", "4"], "--digits does not apply"),
    ],
)
def test_error_is_one_line(run_explain, text, arguments, expected_message):
    status, out, err = run_explain(text, *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1) and expected_message in err


def test_output_file_is_never_replaced(run_explain, tmp_path):
    output_path = tmp_path / "report.txt"
    assert run_explain(CHINESE_CSV, "-o", str(output_path)) == (0, "", "")
    assert run_explain("true,pred\na,a", "-o", str(output_path))[0] == 1
    assert "precision of 猫" in output_path.read_text(encoding="utf-8")


def test_pipes_work_with_windows_code_page():
    script = (
        "import sys; from metricsteps.cli import main; main(); assert 'pandas' not in sys.modules"
    )
    process = subprocess.run(
        [sys.executable, "-c", script, "explain", "-"],
        input=CHINESE_CSV.encode("gbk"),
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "precision of 猫" in process.stdout.decode() and "≈ 0.33" in process.stdout.decode()


@pytest.mark.parametrize("format_name", ["text", "markdown"])
def test_exported_report_can_be_read_back(format_name, tmp_path):
    saved = tmp_path / "saved.txt"
    saved.write_text(EXPORT_FORMATS[format_name](REPORT), encoding="utf-8")
    assert str(ms.read(saved)) == str(REPORT)


def test_failed_output_leaves_no_file(run_explain, tmp_path, monkeypatch):
    def write_partially(path, content):
        path.write_text("partial")
        raise OSError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.write_bytes", write_partially)
        assert run_explain(CHINESE_CSV, "-o", str(tmp_path / "report.txt"))[0] == 1
    assert [path.name for path in tmp_path.iterdir()] == ["data"]
    assert run_explain(CHINESE_CSV, "-o", str(tmp_path / "report.txt"))[0] == 0
