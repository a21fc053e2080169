import argparse
import os
import subprocess
import sys

import pytest

from metricsteps.cli import COMMANDS, main, replace_keywords_with_flags


def test_no_arguments_prints_subcommands(capsys):
    with pytest.raises(SystemExit):
        main([])
    assert COMMANDS and set(COMMANDS) <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["missing.csv"], "missing.csv"),
        (["pets.csv", "--true", "species"], "species"),
        (["--target-names", "a,b"], "--target-names requires a FILE"),
    ],
)
def test_present_rejects_invalid_input_before_starting(
    tmp_path, monkeypatch, capsys, arguments, expected_message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pets.csv").write_text("y_true,y_pred\ncat,cat\ndog,cat\n")
    assert main(["present", *arguments]) == 1
    assert expected_message in capsys.readouterr().err


@pytest.mark.slow
def test_commands_handle_non_ascii_text_in_ascii_locale(tmp_path):
    def run_command(command_line):
        return subprocess.check_output(
            [sys.executable, "-m", "metricsteps", *command_line.split()],
            cwd=tmp_path,
            env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
            encoding="utf-8",
        )

    files = {
        "élèves.csv": "Élève\nZoë\n张衡\n",
        "réponses.csv": "sheet,姓名,1\n1,Zoë,½\n",
        "données.csv": "réel,prédit\nbébé,bébé\n猫,bébé\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    options = "--name-column Élève --problems 1 --names bébé 猫 --out 一班"
    assert "'Zoë' to '张衡'" in run_command(f"worksheets --roster élèves.csv {options}")
    assert "bébé" in (tmp_path / "一班/students/02-张衡.html").read_text(encoding="utf-8")
    assert "résultats" in run_command("mark 一班 réponses.csv --out résultats")
    assert (tmp_path / "résultats/students/01-Zoë.html").is_file()
    assert "猫" in run_command("explain données.csv --true réel --pred prédit")


@pytest.fixture
def parser():
    parser = argparse.ArgumentParser()
    for argument in ["file", "--true", "--pred", "--sheet", "--weight", "--name-column"]:
        parser.add_argument(argument)
    return parser


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Set true= and pred= from: 'a' and 'b'.", "Set --true and --pred from: 'a' and 'b'."),
        ("name_column= is required (or sheet=).", "--name-column is required (or --sheet)."),
        ("Set weight=\"n\", or weight='none'.", "Set --weight \"n\", or --weight 'none'."),
        (
            "The file's sheet= or the students' true=.",
            "The file's --sheet or the students' --true.",
        ),
        ("Got 'a sheet= b'. Set sheet=.", "Got 'a sheet= b'. Set --sheet."),
    ],
)
def test_keywords_are_replaced_with_flags(parser, message, expected):
    assert replace_keywords_with_flags(message, parser) == expected


@pytest.mark.parametrize(
    "message",
    [
        "Set labels= or file= or sample_weight= or name=.",
        "There is no file data/sheet= or sheet=1/a.csv or my sheet=.csv.",
        *(f"Got {text!r}." for text in ["sheet=", "it's sheet= x", '"a" it\'s sheet= x', "\\"]),
    ],
)
def test_quoted_text_paths_and_unknown_keywords_are_not_replaced(parser, message):
    assert replace_keywords_with_flags(message, parser) == message


@pytest.mark.parametrize(
    ("arguments", "expected_texts"),
    [
        (["explain", "data.csv"], ["--true", "'a rows= b'"]),
        (["worksheets", "--roster", "data.csv"], ["--name-column", "'a rows= b'"]),
        (["worksheets", "--students", "1", "--out", "."], ["Set --out to"]),
    ],
)
def test_error_names_flag_of_subcommand(tmp_path, monkeypatch, capsys, arguments, expected_texts):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text("a rows= b,other\ncat,cat\ndog,cat\n")
    assert main(arguments) == 1
    message = capsys.readouterr().err
    assert [text for text in expected_texts if text not in message] == []
    assert message.count("=") == message.count("'a rows= b'")
