import re
from pathlib import Path

import pytest

from mixboost.analysis.summary import best
from mixboost.paper.study import PAPER_CLASSIFIERS
from mixboost.paper.tables import TABLES
from mixboost.runs.reference import reference_scores

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page", ["library.md", "mistakes.md", "regression.md", "several-classes.md", "teacher-mix.md"]
)
def test_the_examples_run(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_every_link_leads_to_a_file_and_heading():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, anchor)


def test_the_readmes_figures_are_the_references():
    scores = reference_scores()
    papers = scores[scores["classifier"].isin(PAPER_CLASSIFIERS)]
    means = [best(papers, column.methods, 4)["mean"].mean() for column in TABLES[2].columns]
    readme = (ROOT / "README.md").read_text().replace("**", "")
    assert "| Measured | {:.3f} | {:.3f} | {:.3f} | {:.3f} |".format(*means) in readme
    taught = papers.query("method == 'teacher-mix' and minority_rows == '4'")
    assert f"average {taught['g_mean'].mean():.3f}" in readme
    assert f"scores {best(scores, ['few-shot'], 4)['mean'].mean():.3f}" in readme


def test_the_figures_for_several_classes_are_the_references():
    means = reference_scores(["multiclass"]).groupby(["method", "classifier"])["g_mean"].mean()
    page = (ROOT / "docs/several-classes.md").read_text().replace("**", "")
    quoted = re.findall(r"^\| `([\w-]+)` \| (0\.\d{3}) \|", page, re.MULTILINE)
    assert len(quoted) > 5
    for method, figure in quoted:
        assert f"{means[method].max():.3f}" == figure, method
