"""Downloads, against a server on the loopback interface."""

import gzip
import hashlib
import json
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from mixboost.data import catalogue, download, openml
from mixboost.data.catalogue import entries, load_tasks
from mixboost.errors import MixboostError

SILENT, CUT_SHORT = object(), object()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        page = self.server.pages.get(self.path)
        if page is SILENT:
            self.server.finished.wait()
        elif page is None:
            self.send_error(404)
        else:
            self.send_response(200)
            self.send_header("Content-Length", 1000 if page is CUT_SHORT else len(page))
            self.end_headers()
            self.wfile.write(b"a,b\n" if page is CUT_SHORT else page)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A server that every address in the catalogue is pointed at."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.requests, server.finished = {}, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        paper = tuple(replace(e, url=e.url and f"{server.url}/{e.id}") for e in entries("paper"))
        monkeypatch.setattr(catalogue, "suites", lambda: {"paper": paper})
        monkeypatch.setattr(openml, "DESCRIPTION_URL", server.url + "/{}")
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def csv_text(features, labels):
    """Rows whose features all equal the row's position plus a half."""
    return "".join(f"{row}.5," * features + f"{label}\n" for row, label in enumerate(labels))


def publish(server, data_id, arff, **description):
    content = arff.encode()
    facts = {"url": f"{server.url}/file", "md5_checksum": hashlib.md5(content).hexdigest()}
    server.pages["/file"] = content
    server.pages[f"/{data_id}"] = json.dumps({"data_set_description": facts | description}).encode()


def publish_piechart(server, features=37, majority=644, minority=61, **description):
    header = "".join(f"@attribute a{j} numeric\n" for j in range(features))
    rows = csv_text(features, ["false"] * majority + ["true"] * minority)
    publish(server, 1451, f"{header}@attribute c {{false,true}}\n@data\n{rows}", **description)


def fetch(name, folder):
    return load_tasks([name], folder=folder, offline=False)


def test_a_download_is_kept_and_other_values_are_pointed_out(server, tmp_path):
    publish_piechart(server)
    (task,) = fetch("piechart", tmp_path / "new")
    assert task.y.tolist() == [0] * 644 + [1] * 61
    assert "not compared cell by cell" in task.notes[0]
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["piechart1.csv"]
    assert fetch("piechart", tmp_path / "new")[0].digest == task.digest
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"features": 36}, "36 features instead of 37"),
        ({"majority": 600}, "661 rows instead of 705"),
        ({"majority": 645, "minority": 60}, "60 minority rows instead of 61"),
        ({"md5_checksum": "0"}, "checksum"),
        ({"url": "nowhere"}, "not an OpenML description"),
    ],
)
def test_a_wrong_download_is_refused_and_not_kept(server, tmp_path, fault, message):
    publish_piechart(server, **fault)
    assert message in fetch("piechart", tmp_path).missing["piechart"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["waveform", "forest-cover"])
@pytest.mark.parametrize("page", [CUT_SHORT, b"<html>Please log in</html>", b""])
def test_a_broken_answer_leaves_nothing_behind(server, tmp_path, name, page):
    server.pages[f"/{name}"] = page
    assert name in fetch(name, tmp_path).missing
    assert not list(tmp_path.iterdir())


def test_waveform_keeps_evenly_spread_rows_of_each_class(server, tmp_path):
    server.pages["/waveform"] = ("x," * 21 + "class\n" + csv_text(21, [0, 1, 2] * 600)).encode()
    (task,) = fetch("waveform", tmp_path)
    assert task.X[:7, 0].tolist() == [0.5, 1.5, 2.5, 6.5, 7.5, 8.5, 12.5]
    assert task.y[:4].tolist() == [1, 0, 0, 1]


def test_forest_cover_is_cut_from_the_top_of_a_compressed_file(server, tmp_path):
    text = csv_text(54, [1, 2, 3, 4, 5, 6, 7] * 2200)
    server.pages["/forest-cover"] = gzip.compress(text.encode(), compresslevel=1)
    (task,) = fetch("forest-cover", tmp_path)
    assert np.array_equal(task.X[task.y == 1, 0], np.arange(3.5, 15120, 7))


def test_a_folder_that_cannot_be_written_costs_only_a_note(server, tmp_path):
    publish_piechart(server)
    (tmp_path / "file").touch()  # Unlike permissions, a file in the way also stops root.
    for name in ("piechart", "openml:1451"):
        (task,) = fetch(name, tmp_path / "file" / "folder")
        assert "could not be saved" in " ".join(task.notes)


def test_a_missing_page_does_not_stop_the_other_downloads(server, tmp_path):
    publish_piechart(server)
    loaded = fetch("paper", tmp_path)
    assert len(loaded) == 12 and "404" in loaded.missing["ringnorm"]


@pytest.mark.parametrize("hangs", [True, False])
def test_a_failing_name_look_up_is_tried_once(server, tmp_path, monkeypatch, hangs):
    asked = threading.Semaphore(0)

    def look_up(*args):
        asked.release()
        server.finished.wait(None if hangs else 0)
        raise socket.gaierror("no such host")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(download, "FIRST_ANSWER_SECONDS", 0.1)
    loaded = fetch("paper", tmp_path)
    assert (len(loaded), len(loaded.missing)) == (11, 9)
    assert asked.acquire(timeout=30) and not asked.acquire(blocking=False)


def test_a_silent_server_is_tried_once(server, tmp_path, monkeypatch):
    server.pages["/1496"] = SILENT
    monkeypatch.setattr(download, "FIRST_ANSWER_SECONDS", 0.1)
    loaded = fetch("paper", tmp_path)
    assert ["timed out" in why for why in loaded.missing.values()] == [True] * 9
    assert set(server.requests) <= {"/1496"}


def test_an_openml_id_follows_its_description_and_then_works_offline(server, tmp_path):
    with pytest.raises(MixboostError, match="openml:7 could not be fetched: offline"):
        load_tasks(["openml:7"], folder=tmp_path, offline=True)
    assert not server.requests
    arff = (
        "@attribute c {a,b}\n@attribute hint real\n@attribute x real\n@data\na,0,.5\nb,1,2\na,0,3"
    )
    publish(server, 7, arff, default_target_attribute="c", ignore_attribute="hint")
    (task,) = fetch("openml:7", tmp_path)
    assert (task.id, task.X.tolist(), task.y.tolist()) == ("openml-7", [[0.5], [2], [3]], [0, 1, 0])
    assert load_tasks(["openml:7"], folder=tmp_path, offline=True)[0].digest == task.digest
