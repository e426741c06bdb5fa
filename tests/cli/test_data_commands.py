from pathlib import Path

import pytest

LESSONS = [{"text": "=1+1\n加微信", "label": "scam"}, {"text": "hello", "label": "normal"}]


@pytest.fixture
def taught(dechaff):
    Path("in.csv").write_text('text,label\n"=1+1\n加微信",scam\nhello,normal\n', "utf-8")
    assert "2 new" in dechaff("teach", "--guild", 1, "in.csv").out


def exported(dechaff, guild=1):
    rows = sorted(dechaff("export", "--guild", guild).rows, key=lambda row: row["text"])
    return [{"text": row["text"], "label": row["label"]} for row in rows]


@pytest.mark.parametrize("name", ["out.jsonl", "OUT.CSV"])
def test_lessons_go_from_one_server_to_another(dechaff, taught, name):
    dechaff("export", "--guild", 1, name)
    dechaff("teach", name, "--guild", 2)
    assert exported(dechaff, 2) == LESSONS
    assert dechaff("export", "--guild", 2).out == dechaff("export", "--guild", 1).out
    assert Path(name).stat().st_mode & 0o777 == 0o600
    assert "--force" in dechaff("export", "--guild", 1, name).err


def test_teaching_again_counts_once_and_relabels(dechaff, taught):
    outcome = dechaff("teach", "--guild", 1, "-", "--label", "spam", stdin="hello\nnew\nnew\n")
    assert "1 new, 1 relabelled; 1 repeated" in outcome.out


def test_one_bad_row_imports_nothing(dechaff, taught):
    outcome = dechaff("teach", "--guild", 1, "-", stdin="text,label\nfine,spam\nunlabelled,\n")
    assert outcome.code == 1 and "line 3" in outcome.err
    assert exported(dechaff) == LESSONS


def test_a_backup_can_be_restored_and_the_restore_undone(dechaff, taught):
    dechaff("backup", "saved.db")
    dechaff("teach", "--guild", 1, "-", "--label", "spam", stdin="later")
    assert "--force" in dechaff("backup", "saved.db").err
    kept = dechaff("restore", "saved.db").out.partition(" is in ")[2].strip()
    assert exported(dechaff) == LESSONS
    dechaff("restore", kept)
    assert len(exported(dechaff)) == 3


@pytest.mark.parametrize(
    "arguments", [("export", "--guild", 1), ("backup",), ("restore", "a.db"), ("move", "b.db")]
)
def test_without_a_database_none_is_created(dechaff, arguments):
    assert dechaff(*arguments).code == 1
    assert list(Path().iterdir()) == []
