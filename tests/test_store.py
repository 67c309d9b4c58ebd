"""Population tables by name. Downloads come from a server on this machine."""

import functools
import gc
import gzip
import hashlib
import http.server
import socket
import threading

import pytest
from click.testing import CliRunner

import likeltd
from likeltd.cli import main
from likeltd.formats import store
from tests.helpers import DATA, DEMO, demo_case, weigh

TABLE = DEMO / "synthetic-population.csv"


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("LIKELTD_POPULATIONS", str(tmp_path / "store"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves the demo's table in DNA17's place, and something else in SGMplus's."""
    data = gzip.compress(TABLE.read_bytes())
    monkeypatch.setitem(store.PUBLISHED, "DNA17", hashlib.sha256(data).hexdigest())
    for name in ("DNA17", "SGMplus"):
        (tmp_path / f"{name}-db.txt.gz").write_bytes(data)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def run(*words):
    return CliRunner().invoke(main, ["data", *map(str, words)], catch_exceptions=False)


def test_download_then_use_by_name(server):
    assert run("download", "dna17", "--from", server).exit_code == 0
    assert likeltd.read_population("DNA17").table == demo_case().population.table
    assert ["DNA17", "here", "Synthetic"] in [line.split() for line in run("list").stdout.splitlines()]


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # pooch leaves a refused connection to the collector
@pytest.mark.parametrize(("name", "message"), [("SGMplus", "SHA256"), ("Identifiler", "404")])
def test_a_failed_download_keeps_nothing(server, name, message):
    result = run("download", name, "--from", server)
    assert (result.exit_code, store.stored()) == (1, {})
    assert message in result.stderr
    del result
    gc.collect()


def test_an_analysis_never_touches_the_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("opened a socket"))
    with pytest.raises(likeltd.InputError, match="likeltd data download DNA17"):
        likeltd.read_population("DNA17")
    store.add("Ours", TABLE)
    case = likeltd.read_case(DEMO / "evidence.csv", DEMO / "references.csv", "ours")
    assert weigh(case, 1).woe == weigh(demo_case(), 1).woe


def test_adding_loses_nothing_and_keeps_published_names_honest(write):
    assert run("add", "Ours", TABLE).exit_code == run("add", "Ours", TABLE).exit_code == 0
    assert "already kept as Ours" in run("add", "ours", write("p.csv", "Allele,TH01\n6,1\n")).stderr
    assert "not the published DNA17" in run("add", "DNA17", TABLE).stderr
    assert "letters, digits" in run("add", "../up", TABLE).stderr
    assert "found no header" in run("add", "Bad", DEMO / "references.csv").stderr
    assert list(store.stored()) == ["Ours"]


@pytest.mark.shared
@pytest.mark.parametrize("name", store.PUBLISHED)
def test_the_published_hashes_are_those_of_the_real_tables(name):
    assert store.add(name, DATA / "likeltd-r" / f"{name}-db.txt.gz") == store.locate(name)
