"""The manual's examples run as they are printed."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

import likeltd
from tests.helpers import run

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def pages_with(text):
    return [page for page in PAGES if text in page.read_text("utf-8")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def after_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("demo")


@pytest.mark.parametrize("page", pages_with("```python"), ids=lambda page: page.name)
def test_python_examples(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", pages_with("```console"), ids=lambda page: page.name)
def test_command_examples_run_and_print_what_is_shown(page):
    for language, block in re.findall(r"```(console|text)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "console":
            printed = "".join(run(shlex.split(command)[1:]).stdout for command in block.splitlines())
        else:
            assert block in printed


def test_the_api_reference_has_every_public_name():
    listed = re.findall(r"^\.\. auto\w+:: (\w+)$", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE)
    assert sorted([*listed, "__version__"]) == sorted(likeltd.__all__)
    assert [name for name in listed if (getattr(likeltd, name).__doc__ or name + "(").startswith(name + "(")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        titles = re.findall(r"^#+ (.*)", (page.parent / (name or page.name)).read_text("utf-8"), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_case_file_and_parameter_examples():
    settings, parameters = blocks(ROOT / "docs" / "usage.md", "toml")[:2]
    files = tomllib.loads(Path("likeltd-demo/case.toml").read_text())
    head = "".join(f'{key} = "{files[key]}"\n' for key in ("evidence", "references", "population"))
    Path("likeltd-demo/free.toml").write_text(head + settings)
    Path("values.toml").write_text(parameters)
    for command in ("likeltd-demo/free.toml", "likeltd-demo/case.toml --parameters values.toml"):
        assert "Weight of evidence for Suspect" in run(f"evaluate {command}").stdout
