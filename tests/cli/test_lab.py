import json
import shutil
from pathlib import Path

import nbformat
import pytest

from course_with_private_files import PUBLISHED_FILES, list_files, write_course
from metricsteps.classroom import course_paths, lesson_updates
from metricsteps.classroom.course_paths import FIRST_LESSON, NOTEBOOKS, PLAYGROUND_NOTEBOOK
from metricsteps.cli import main
from stamp_lessons import stamp_edition

EXECUTED_LESSON = Path(__file__).with_name("saved") / FIRST_LESSON  # of the first edition
NEW_EDITION_FILENAME = "00-start-here (new edition).ipynb"


@pytest.fixture
def course_directory(tmp_path, monkeypatch):
    """Return an empty directory that replaces NOTEBOOKS."""
    course_directory = tmp_path / ".hidden-parent"
    course_directory.mkdir()
    for module in (course_paths, lesson_updates):
        monkeypatch.setattr(module, "NOTEBOOKS", course_directory)
    return course_directory


@pytest.fixture
def lessons_directory(tmp_path):
    (tmp_path / "mine").mkdir()
    return tmp_path / "mine"


def release_edition(course_directory, text):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text)])
    stamp_edition(notebook)
    nbformat.write(notebook, course_directory / FIRST_LESSON)


def add_cell(path, text):
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(text))
    nbformat.write(notebook, path)


def read_last_cells(lessons_directory):
    return {
        path.name: nbformat.read(path, 4).cells[-1].source for path in lessons_directory.glob("*.*")
    }


def run_lab_copy(lessons_directory):
    return main(["lab", str(lessons_directory), "--copy-only"])


def test_every_notebook_is_copied(tmp_path):
    lessons_directory = tmp_path / "第一课" / "my lessons"
    assert run_lab_copy(lessons_directory) == 0
    names = {path.name for path in lessons_directory.glob("*.ipynb")}
    assert names == {path.name for path in NOTEBOOKS.glob("*.ipynb")}
    assert names >= {FIRST_LESSON, PLAYGROUND_NOTEBOOK}


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook_metadata_matches_fingerprint(path):
    notebook = json.loads(path.read_bytes())
    default_metadata = {"edition": lesson_updates.FIRST_EDITION_FINGERPRINTS.get(path.stem)}
    assert notebook["metadata"].get("metricsteps", default_metadata) == {
        "edition": lesson_updates.compute_fingerprint(notebook)
    }, "Learners' copies could not be updated. Run: python tools/stamp_lessons.py"


def test_corrupt_notebook_is_kept_and_deleted_one_is_restored(tmp_path, capsys):
    run_lab_copy(tmp_path)
    (tmp_path / FIRST_LESSON).write_bytes(b"my answers")
    (tmp_path / PLAYGROUND_NOTEBOOK).unlink()
    assert run_lab_copy(tmp_path) == 0
    assert (tmp_path / FIRST_LESSON).read_bytes() == b"my answers"
    assert (tmp_path / NEW_EDITION_FILENAME).read_bytes() == (NOTEBOOKS / FIRST_LESSON).read_bytes()
    expected_playground = (NOTEBOOKS / PLAYGROUND_NOTEBOOK).read_bytes()
    assert (tmp_path / PLAYGROUND_NOTEBOOK).read_bytes() == expected_playground
    output = capsys.readouterr().out
    assert output.count("Kept") == 1
    assert f"Kept your {FIRST_LESSON}" in output


LESSON_CHANGES = {
    "tags": lambda notebook: notebook.cells[0].metadata.update(tags=["week-1"]),
    "slides": lambda notebook: notebook.cells[0].metadata.update(slideshow={"slide_type": "skip"}),
    "outputs": lambda notebook: notebook.cells[0].outputs.append(nbformat.v4.new_output("stream")),
    "metadata": lambda notebook: notebook.metadata.update(authors=[{"name": "Ada"}]),
    "empty cell": lambda notebook: notebook.cells.append(nbformat.v4.new_markdown_cell("")),
}


@pytest.mark.parametrize("change", LESSON_CHANGES)
def test_every_replaced_lesson_is_backed_up(course_directory, lessons_directory, capsys, change):
    release_edition(course_directory, "second")
    run_lab_copy(lessons_directory)
    expected = {}
    for edition, backup_name in [("third", FIRST_LESSON), ("fourth", "00-start-here (2).ipynb")]:
        notebook = nbformat.read(lessons_directory / FIRST_LESSON, as_version=4)
        LESSON_CHANGES[change](notebook)
        nbformat.write(notebook, lessons_directory / FIRST_LESSON)
        expected[backup_name] = (lessons_directory / FIRST_LESSON).read_bytes()
        release_edition(course_directory, edition)
        run_lab_copy(lessons_directory)
        assert read_last_cells(lessons_directory) == {FIRST_LESSON: edition}
        assert f'"{Path("previous-editions", backup_name)}"' in capsys.readouterr().out
    backups = (lessons_directory / "previous-editions").iterdir()
    assert {path.name: path.read_bytes() for path in backups} == expected


def test_lesson_is_not_replaced_if_backup_fails(course_directory, lessons_directory):
    shutil.copy(EXECUTED_LESSON, lessons_directory)
    (lessons_directory / "previous-editions").write_bytes(b"a file, not a directory")
    release_edition(course_directory, "second")
    assert run_lab_copy(lessons_directory) == 1
    assert (lessons_directory / FIRST_LESSON).read_bytes() == EXECUTED_LESSON.read_bytes()


def test_unedited_lesson_is_updated_to_each_edition(course_directory, lessons_directory, capsys):
    shutil.copy(EXECUTED_LESSON, lessons_directory)
    for edition in ["second", "third"]:
        release_edition(course_directory, edition)
        run_lab_copy(lessons_directory)
        assert read_last_cells(lessons_directory) == {FIRST_LESSON: edition}
        assert f"Updated {FIRST_LESSON}" in capsys.readouterr().out
        add_cell(lessons_directory / FIRST_LESSON, "")  # as Shift+Enter does at the end


@pytest.mark.parametrize("added_source", ["", "my answer"])
def test_current_edition_is_left_unchanged_silently(
    course_directory, lessons_directory, capsys, added_source
):
    release_edition(course_directory, "second")
    run_lab_copy(lessons_directory)
    add_cell(lessons_directory / FIRST_LESSON, added_source)
    run_lab_copy(lessons_directory)
    assert read_last_cells(lessons_directory) == {FIRST_LESSON: added_source}
    assert FIRST_LESSON not in capsys.readouterr().out


def test_edited_lesson_is_kept_and_each_edition_is_copied_once(
    course_directory, lessons_directory, capsys
):
    add_cell(shutil.copy(EXECUTED_LESSON, lessons_directory), "my answer")
    before = (lessons_directory / FIRST_LESSON).read_bytes()
    for edition in ["second", "second", "third"]:
        release_edition(course_directory, edition)
        run_lab_copy(lessons_directory)
        assert read_last_cells(lessons_directory) == {
            FIRST_LESSON: "my answer",
            NEW_EDITION_FILENAME: edition,
        }
    assert capsys.readouterr().out.count(f'beside it: "{NEW_EDITION_FILENAME}"') == 1

    add_cell(lessons_directory / NEW_EDITION_FILENAME, "my next answer")
    for edition in ["third", "fourth", "fourth"]:
        release_edition(course_directory, edition)
        run_lab_copy(lessons_directory)
    assert read_last_cells(lessons_directory) == {
        FIRST_LESSON: "my answer",
        NEW_EDITION_FILENAME: "my next answer",
        "00-start-here (new edition 2).ipynb": "fourth",
    }
    assert (lessons_directory / FIRST_LESSON).read_bytes() == before


def test_edits_copied_from_checkout_are_preserved(course_directory, lessons_directory):
    release_edition(course_directory, "second")
    add_cell(course_directory / FIRST_LESSON, "my answer")
    run_lab_copy(lessons_directory)
    release_edition(course_directory, "second")  # git restore
    run_lab_copy(lessons_directory)
    assert read_last_cells(lessons_directory) == {FIRST_LESSON: "my answer"}
    release_edition(course_directory, "third")  # git pull
    run_lab_copy(lessons_directory)
    assert read_last_cells(lessons_directory) == {
        FIRST_LESSON: "my answer",
        NEW_EDITION_FILENAME: "third",
    }


def test_merge_conflict_does_not_corrupt_copy(course_directory, lessons_directory, capsys):
    release_edition(course_directory, "second")
    run_lab_copy(lessons_directory)
    (course_directory / FIRST_LESSON).write_text("<<<<<<< HEAD")
    assert run_lab_copy(lessons_directory) == 0
    assert read_last_cells(lessons_directory) == {FIRST_LESSON: "second"}
    assert "git pull" in capsys.readouterr().out


def test_interrupted_copy_leaves_no_partial_lesson(
    course_directory, lessons_directory, monkeypatch
):
    def write_and_interrupt(path, content):
        path.write_text("{")
        raise KeyboardInterrupt

    release_edition(course_directory, "second")
    monkeypatch.setattr(Path, "write_bytes", write_and_interrupt)
    assert run_lab_copy(lessons_directory) == 130
    assert not any(lessons_directory.iterdir())


def test_only_lessons_and_linked_files_are_copied(course_directory, lessons_directory):
    write_course(course_directory)
    assert run_lab_copy(lessons_directory) == 0
    assert list_files(lessons_directory) == PUBLISHED_FILES


def test_file_is_rejected_as_directory(tmp_path, capsys):
    (tmp_path / "notes").write_bytes(b"mine")
    assert run_lab_copy(tmp_path / "notes") == 1
    assert "is a file" in capsys.readouterr().err
    assert (tmp_path / "notes").read_bytes() == b"mine"


@pytest.mark.parametrize("command", ["lab", "present"])
@pytest.mark.parametrize("port", ["0", "65536", "eighty"])
def test_invalid_port_is_rejected(command, port, capsys):
    with pytest.raises(SystemExit):
        main([command, "--port", port])
    assert "from 1 to 65535" in capsys.readouterr().err
