import os

import pandas as pd
import pytest

import mixboost
from mixboost.errors import MixboostError
from mixboost.report.output import LEDGER, Output

pytestmark = pytest.mark.usefixtures("warm_worker")
TABLE = "a,b,label\n" + "".join(
    f"{i * 7 % 13},{i % 5 + i % 3},{int(i % 5 == 4)}\n" for i in range(90)
)
SMALL = ["--method", "none", "--classifier", "nb", "--seeds", 1]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "command", "message"),
    [
        ("scores.csv", ["run", "--dataset", "scores.csv", *SMALL], "is an input"),
        ("scores.csv", ["run", "--dataset", "pima", *SMALL], "not written by mixboost"),
        ("leaderboard.csv", ["compare", "swim", "--dataset", "leaderboard.csv"], "is an input"),
        ("report.html", ["paper"], "not written by mixboost"),
        ("table2-k7.tex", ["table", 2], "not written by mixboost"),
        ("figure6.pdf", ["figure", 6], "not written by mixboost"),
        ("ceiling.md", ["readings"], "not written by mixboost"),
    ],
)
def test_a_users_file_stops_the_command_before_anything_is_written(
    cli, write, here, name, command, message
):
    file = write(name, TABLE)
    assert message in cli(*command, "--out", ".", code=2).stderr
    assert contents(here) == {file: TABLE.encode()}


def test_our_own_output_is_kept_when_it_is_an_input_by_any_path(here):
    Output(here, []).write({"scores.csv": TABLE})
    (here / "link.csv").symlink_to("scores.csv")
    with pytest.raises(MixboostError, match="is an input"):
        Output(here, ["scores.csv"], ["pima", "link.csv"])


def test_output_is_replaced_but_an_edit_is_moved_aside(here):
    for text in ("one", "two"):
        Output(here, ["a.md"]).write({"a.md": text})
    assert {path.name for path in contents(here)} == {"a.md", LEDGER}
    (here / "a.md").write_text("my words")
    Output(here, ["a.md"]).write({"a.md": "three"})
    assert (here / "a.md").read_text() == "three"
    assert [path.read_text() for path in here.glob("replaced/*/a.md")] == ["my words"]


def test_a_file_that_appears_during_the_run_is_kept(here):
    output = Output(here, ["a.md"])
    (here / "a.md").write_text("mine")
    with pytest.raises(MixboostError, match="not written by mixboost"):
        output.write({"a.md": "ours"})
    assert (here / "a.md").read_text() == "mine"


def test_output_from_before_the_ledger_is_moved_aside_by_any_later_command(write, here):
    (here / "store").mkdir()
    for name in ("a.md", "b.md"):
        write(name, "old")
    for name in ("a.md", "b.md"):
        Output(here, [name]).write({name: "new"})
    assert [path.read_text() for path in here.glob("replaced/*/*")] == ["old", "old"]


def test_a_second_comparison_leaves_none_of_the_firsts_files(write, here):
    def compare(out, datasets, ks):
        mixboost.compare("swim", datasets, "nb", ks, seeds=1, rivals="ros", out=out, jobs=1)
        return set(os.listdir(out))

    assert "critical-difference-k2.png" in compare("out", ["pima", "wisconsin"], [2, 4])
    write("out/leaderboard-notes.md", "mine")
    assert compare("out", "pima", 4) == compare("fresh", "pima", 4) | {"leaderboard-notes.md"}


def test_names_that_would_steer_a_terminal_or_do_not_encode_come_out_as_plain_text(
    cli, write, here
):
    odd = os.fsdecode(b"caf\xe9\x1b[31m\nred") + "ä"
    write(f"{odd}.csv", TABLE)
    write(f"{odd}.py", "def cut(X, y, word):\n    return X[1:], y[1:]")
    method = f"{odd}.py:cut[word='\\x1b[2J\\n']"
    grid = ["--dataset", f"{odd}.csv", "--classifier", "nb", "--seeds", 1, "--out", odd]
    in_ascii = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = cli("compare", method, "--rival", "smote", *grid, env=in_ascii)
    texts = [path.read_text() for path in (here / odd).glob("*.*") if path.suffix in ".md.csv.html"]
    assert not any("\x1b" in text or "\nred" in text for text in (done.stdout, done.stderr, *texts))
    with (here / odd / "scores.csv").open() as file:
        assert pd.read_csv(file)["g_mean"].count() == 2


def test_a_tilde_in_out_is_the_home_folder(cli, here, monkeypatch):
    monkeypatch.setenv("HOME", str(here / "home"))
    (here / "claims.csv").write_text(TABLE)
    mixboost.run("pima", "none", "nb", seeds=1, out="~/run")
    mixboost.compare("swim", "pima", "nb", seeds=1, rivals="ros", out="~/compare")
    mixboost.rank("claims.csv", out="~/rank")
    cli("run", "--dataset", "pima", *SMALL, "--out=~/cli")
    assert {"run", "compare", "rank", "cli"} <= set(os.listdir(here / "home"))
    assert not (here / "~").exists()


def test_a_method_may_be_named_like_a_column(here):
    names = {"none": "dataset", "ros": "method", "swim": "mean", "nb": "classifier"}
    mixboost.compare("swim", "pima", "nb", seeds=2, rivals=["none", "ros"], names=names, out=".")
    assert set(pd.read_csv("leaderboard.csv")["method"]) == {"dataset", "method", "mean"}
    assert pd.read_csv("per-dataset.csv").shape == (1, 4)


def test_a_comparison_that_fails_leaves_the_previous_report(here, monkeypatch):
    def compare(method, **options):
        mixboost.compare(method, "pima", "svm", seeds=1, rivals="ros", out=".", **options)

    def report():
        return {path: path.read_bytes() for path in here.glob("[!.]*.*")}

    compare("swim")
    before = report()
    with pytest.raises(MixboostError, match="needs probabilities"):
        compare("rus", metric="brier")
    assert report() == before

    space = iter(range(5))

    def sync_until_the_disk_is_full(descriptor):
        if next(space, None) is None:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync_until_the_disk_is_full)
    with pytest.raises(MixboostError, match="No space left"):
        compare("rus")
    assert report() == before
    assert not list(here.glob(".*.tmp"))
