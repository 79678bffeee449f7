import tomllib
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from mixboost.runs.reference import PARTS, part_file

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
REQUIREMENTS = [Requirement(line) for line in PROJECT["dependencies"]]


@pytest.mark.parametrize(
    ("system", "machine", "builds"),
    [
        ("linux", "x86_64", 1),
        ("linux", "aarch64", 1),
        ("darwin", "arm64", 1),
        ("win32", "AMD64", 1),
        ("darwin", "x86_64", 0),
    ],
)
def test_tensorflow_is_required_where_it_has_a_build(system, machine, builds):
    there = {"sys_platform": system, "platform_machine": machine}
    tensorflows = [each for each in REQUIREMENTS if each.name.startswith("tensorflow")]
    assert sum(each.marker.evaluate(there) for each in tensorflows) == builds


def test_the_command_and_the_citation_give_the_projects_version(cli):
    assert cli("--version").stdout == f"mixboost {PROJECT['version']}\n"
    assert f"\nversion: {PROJECT['version']}\n" in (ROOT / "CITATION.cff").read_text()


def test_the_package_needs_no_symbolic_link_and_its_wheel_has_the_reference():
    assert not [path for path in (ROOT / "benchmark").rglob("*") if path.is_symlink()]
    wheel = WheelBuilder(str(ROOT))
    included = {file.distribution_path for file in wheel.recurse_included_files()}
    parts = {f"mixboost/reference/{part}.parquet" for part in PARTS}
    assert {
        *parts,
        "mixboost/reference/provenance.json",
        "mixboost/report/bibliography.bib",
    } <= included
    assert sum(part_file(part).stat().st_size for part in PARTS) < 20e6
