"""The manual's examples run as they are printed."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from likeltd.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in page.read_text()]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture(autouse=True)
def after_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, "demo").exit_code == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", ["workflow.md", "studies.md"])
def test_command_examples(page):
    [commands] = blocks(ROOT / "docs" / page, "console")
    for command in commands.splitlines():
        done = CliRunner().invoke(main, shlex.split(command)[1:])
        assert done.exit_code == 0, done.output


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        titles = re.findall(r"^#+ (.*)", (page.parent / (name or page.name)).read_text(), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_case_file_and_parameter_examples():
    settings, parameters = blocks(ROOT / "docs" / "usage.md", "toml")[:2]
    files = tomllib.loads(Path("likeltd-demo/case.toml").read_text())
    head = "".join(f'{key} = "{files[key]}"\n' for key in ("evidence", "references", "population"))
    Path("likeltd-demo/free.toml").write_text(head + settings)
    Path("values.toml").write_text(parameters)
    for command in ("likeltd-demo/free.toml", "likeltd-demo/case.toml --parameters values.toml"):
        assert "Weight of evidence for Suspect" in CliRunner().invoke(main, f"evaluate {command}").stdout
