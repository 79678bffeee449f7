"""Downloads, against a server on the loopback interface."""

import gzip
import hashlib
import json
import logging
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pooch
import pytest

from mixboost.data import catalogue, hosts, named, openml, transfer
from mixboost.data.catalogue import entries, load_tasks
from mixboost.data.entry import mirrors
from mixboost.data.reading import limits
from mixboost.data.task import Task
from mixboost.errors import MixboostError

LOOPBACK = "127.0.0.1"
PAPER = entries("paper")
SILENT, HANG_UP = object(), object()


@dataclass
class Answer:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    stalls: bool = False


CUT_SHORT = Answer(b"a,b\n", headers={"Content-Length": 1000})


class Handler(BaseHTTPRequestHandler):
    """Serves ``pages``. A list gives its answers in turn, and then repeats the last."""

    def do_GET(self):
        self.server.requests.append(self.path)
        page = self.server.pages.get(self.path, Answer(status=404))
        if isinstance(page, list):
            page = page.pop(0) if len(page) > 1 else page[0]
        if page is SILENT:
            self.server.finished.wait()
        elif page is not HANG_UP:
            self.send(page if isinstance(page, Answer) else Answer(page))

    def send(self, answer):
        self.server.finished.wait(answer.delay)
        self.send_response(answer.status)
        for name, value in ({"Content-Length": len(answer.body)} | answer.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body)
        if answer.stalls:
            self.server.finished.wait()

    def log_message(self, *args):
        pass


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(tls=None):
            server = stack.enter_context(ThreadingHTTPServer((LOOPBACK, 0), Handler))
            server.pages, server.requests, server.finished = {}, [], threading.Event()
            server.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{server.server_port}"
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            stack.callback(server.finished.set)
            return server

        yield start


@pytest.fixture
def point(monkeypatch):
    """Put the catalogue's three hosts at other addresses."""

    def point_at(openml_url, uci_url, figshare_url):
        def moved(url, page):
            return url and f"{figshare_url if 'figshare' in url else uci_url}/{page}"

        paper = tuple(replace(e, url=moved(e.url, e.id)) for e in PAPER)
        others = {
            moved(e.url, e.id): [moved(url, f"{e.id}-mirror") for url in mirrors().get(e.url, [])]
            for e in PAPER
        }
        monkeypatch.setattr(catalogue, "suites", lambda: {"paper": paper})
        monkeypatch.setattr(named, "mirrors", lambda: others)
        monkeypatch.setattr(openml, "DESCRIPTION_URL", openml_url + "/{}")

    return point_at


@pytest.fixture(autouse=True)
def server(serve, point, monkeypatch):
    """A server that every address in the catalogue is pointed at. No other name resolves."""
    look_up, strays = socket.getaddrinfo, []

    def loopback_only(host, *args, **options):
        if host != LOOPBACK:
            strays.append(host)
            raise socket.gaierror("no such host")
        return look_up(host, *args, **options)

    server = serve()
    point(server.url, server.url, server.url)
    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # pooch's pause before a retry
    monkeypatch.setenv("no_proxy", "*")
    yield server
    assert not strays


@pytest.fixture
def refusing_url():
    with socket.socket() as unheard:
        unheard.bind((LOOPBACK, 0))
        yield f"http://{LOOPBACK}:{unheard.getsockname()[1]}"


@pytest.fixture
def self_signed(serve, tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out cert.pem "
        f"-subj /CN={LOOPBACK} -addext subjectAltName=IP:{LOOPBACK}"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    server = serve(tls)
    server.certificate = folder / "cert.pem"
    return server


def csv_text(features, labels):
    """Rows whose features all equal the row's position plus a half."""
    return "".join(f"{row}.5," * features + f"{label}\n" for row, label in enumerate(labels))


WAVEFORM = ("x," * 21 + "class\n" + csv_text(21, [0, 1, 2] * 600)).encode()
COVERTYPE = gzip.compress(csv_text(54, [1, 2, 3, 4, 5, 6, 7] * 2200).encode(), compresslevel=1)


def publish(server, data_id, arff, **description):
    content = arff.encode()
    facts = {"url": f"{server.url}/file", "md5_checksum": hashlib.md5(content).hexdigest()}
    server.pages["/file"] = content
    server.pages[f"/{data_id}"] = json.dumps({"data_set_description": facts | description}).encode()


def publish_piechart(server, features=37, majority=644, minority=61, **description):
    header = "".join(f"@attribute a{j} numeric\n" for j in range(features))
    labels = ["false"] * majority + ["true"] * minority
    rows = "".join(f"{row % 97}.5," * features + f"{label}\n" for row, label in enumerate(labels))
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
        ({"url": None}, "not an OpenML description"),
        ({"url": "http://[half"}, "not an address"),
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
    server.pages["/waveform"] = WAVEFORM
    (task,) = fetch("waveform", tmp_path)
    assert task.X[:7, 0].tolist() == [0.5, 1.5, 2.5, 6.5, 7.5, 8.5, 12.5]
    assert task.y[:4].tolist() == [1, 0, 0, 1]


def test_forest_cover_is_cut_from_the_top_of_a_compressed_file(server, tmp_path):
    server.pages["/forest-cover"] = COVERTYPE
    (task,) = fetch("forest-cover", tmp_path)
    assert np.array_equal(task.X[task.y == 1, 0], np.arange(3.5, 15120, 7))
    assert server.requests == ["/forest-cover"]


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


@pytest.mark.parametrize("page", [Answer(status=403), Answer(status=202), b"<html>", None])
def test_forest_cover_falls_back_on_its_mirror(server, point, refusing_url, tmp_path, page):
    if page is None:
        point(server.url, server.url, refusing_url)
    server.pages |= {"/forest-cover": page, "/forest-cover-mirror": COVERTYPE}
    (task,) = fetch("forest-cover", tmp_path)
    assert np.array_equal(task.X[task.y == 1, 0], np.arange(3.5, 15120, 7))


def test_when_the_mirror_fails_too_both_reasons_are_given(server, tmp_path):
    server.pages["/forest-cover"] = Answer(status=403)
    why = fetch("forest-cover", tmp_path).missing["forest-cover"]
    assert "answered 403" in why and "mirror answered 404" in why


@pytest.fixture(params=["refused", "certificate verify failed", "timed out", "closed connection"])
def bad_host(request, serve, monkeypatch):
    """The address of a host that is of no use, and what is said of it."""
    if request.param == "refused":
        return request.getfixturevalue("refusing_url"), request.param
    if request.param == "certificate verify failed":
        return request.getfixturevalue("self_signed").url, request.param
    server = serve()
    page = SILENT if request.param == "timed out" else HANG_UP
    server.pages = dict.fromkeys(["/1496", "/file"], page)
    monkeypatch.setattr(transfer, "SILENCE_SECONDS", 1.0)
    return server.url, request.param


def test_a_bad_host_loses_only_its_own_tasks(server, point, bad_host, tmp_path):
    url, reason = bad_host
    point(url, server.url, server.url)
    server.pages |= {"/waveform": WAVEFORM, "/forest-cover": COVERTYPE}
    missing = fetch("paper", tmp_path).missing
    assert set(missing) == {entry.id for entry in PAPER if "OpenML" in entry.origin}
    assert all(reason in why for why in missing.values())


@pytest.mark.parametrize("redirect", [False, True])
def test_a_bad_host_that_openml_points_to_is_not_held_against_openml(
    server, bad_host, tmp_path, redirect
):
    url, reason = bad_host
    server.pages["/moved"] = Answer(status=302, headers={"Location": f"{url}/file"})
    publish(server, 1496, "", url=f"{server.url}/moved" if redirect else f"{url}/file")
    publish_piechart(server)
    loaded = load_tasks(["ringnorm", "piechart"], folder=tmp_path, offline=False)
    assert [task.id for task in loaded] == ["piechart"]
    why = loaded.missing["ringnorm"]
    assert f"{url.partition('//')[2]} cannot be reached" in why and reason in why


def test_a_certificate_that_the_user_trusts_is_accepted(self_signed, point, tmp_path, monkeypatch):
    point(*[self_signed.url] * 3)
    self_signed.pages["/waveform"] = WAVEFORM
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(self_signed.certificate))
    assert not fetch("waveform", tmp_path).missing


def test_a_proxy_is_asked_in_place_of_the_host(server, point, tmp_path, monkeypatch):
    point(*["http://data.invalid"] * 3)
    server.pages["http://data.invalid/waveform"] = WAVEFORM
    monkeypatch.setenv("no_proxy", "unused.invalid")
    monkeypatch.setenv("http_proxy", server.url)
    assert not fetch("waveform", tmp_path).missing


@pytest.mark.parametrize("step", ["getaddrinfo", "create_connection"])
@pytest.mark.parametrize("hangs", [True, False])
def test_with_no_network_all_hosts_are_tried_together_and_once(
    server, point, tmp_path, monkeypatch, step, hangs
):
    point("http://a.invalid", "http://b.invalid", "http://c.invalid")
    together, asked, asked_before_any_verdict = threading.Barrier(4), [], []
    require = hosts.Hosts.require

    def fail(peer, *args):
        asked.append(peer)
        together.wait(30)
        server.finished.wait(None if hangs else 0)
        raise OSError("no network")

    def require_once_all_are_asked(self, url):
        if not asked_before_any_verdict:
            together.wait(30)
            asked_before_any_verdict.extend(asked)
        require(self, url)

    monkeypatch.setattr(socket, step, fail)
    monkeypatch.setattr(hosts.Hosts, "require", require_once_all_are_asked)
    monkeypatch.setattr(hosts, "CONNECT_SECONDS", 0.1 if hangs else 30)
    loaded = fetch("paper", tmp_path)
    reason = "timed out" if hangs else "no network"
    assert [reason in why for why in loaded.missing.values()] == [True] * 9
    assert len(loaded) == 11 and len(asked) == len(asked_before_any_verdict) == 3


def test_an_answer_may_take_longer_than_a_connection(server, tmp_path, monkeypatch):
    assert transfer.SILENCE_SECONDS > hosts.CONNECT_SECONDS > 7
    monkeypatch.setattr(hosts, "CONNECT_SECONDS", 0.5)
    server.pages["/waveform"] = Answer(WAVEFORM, delay=0.8)
    assert not fetch("waveform", tmp_path).missing
    assert len(server.requests) == 1


@pytest.mark.parametrize("page", [SILENT, replace(CUT_SHORT, stalls=True)])
def test_a_server_that_falls_silent_is_asked_once(server, tmp_path, monkeypatch, page):
    server.pages["/1496"] = page
    monkeypatch.setattr(transfer, "SILENCE_SECONDS", 0.2)
    loaded = fetch("paper", tmp_path)
    assert ["timed out" in why for why in loaded.missing.values()] == [True] * 9
    assert server.requests in ([], ["/1496"])


@pytest.mark.parametrize("path", ["/1451", "/file"])
@pytest.mark.parametrize(
    "fault", [*(Answer(status=status) for status in (429, 500, 503, 504)), CUT_SHORT, HANG_UP]
)
def test_a_passing_fault_is_retried(server, tmp_path, path, fault):
    publish_piechart(server)
    server.pages[path] = [fault, server.pages[path]]
    assert not fetch("piechart", tmp_path).missing
    assert server.requests.count(path) == 2


@pytest.mark.parametrize(("status", "tries"), [(403, 1), (404, 1), (412, 1), (504, 3)])
def test_a_lasting_refusal_costs_one_task(server, tmp_path, status, tries):
    publish_piechart(server)
    server.pages["/1496"] = Answer(b"<html>", status)
    loaded = load_tasks(["ringnorm", "piechart"], folder=tmp_path, offline=False)
    assert len(loaded) == 1 and f"answered {status}" in loaded.missing["ringnorm"]
    assert server.requests.count("/1496") == tries


@pytest.mark.parametrize(
    "page",
    [Answer(headers={"Content-Length": 10**6}), Answer(WAVEFORM, headers={"Content-Length": None})],
)
def test_too_large_a_file_is_refused_whether_or_not_it_says_so(server, tmp_path, monkeypatch, page):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    server.pages["/waveform"] = page
    assert "larger than the limit" in fetch("waveform", tmp_path).missing["waveform"]
    assert len(server.requests) == 1 and not list(tmp_path.iterdir())


def test_pooch_is_silent_for_our_downloads_alone(server, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(pooch.get_logger(), "handlers", [caplog.handler])
    server.pages["/waveform"] = [Answer(status=504), WAVEFORM]
    fetch("waveform", tmp_path)
    pooch.get_logger().log(logging.INFO, "another library's download")
    assert caplog.messages == ["another library's download"]


def test_the_reason_for_a_refusal_by_openml_is_shown(server, tmp_path):
    error = {"code": "112", "message": "No access granted", "additional_information": "Private"}
    body = json.dumps({"error": error}).encode()
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(part), part) for part in (body[:9], body[9:], b""))
    chunked = Answer(chunks, 412, {"Content-Length": None, "Transfer-Encoding": "chunked"})
    server.pages["/1451"] = [Answer(body, 412), chunked]
    assert "(No access granted: Private)" in fetch("piechart", tmp_path).missing["piechart"]
    with pytest.raises(MixboostError, match=r"412.*No access granted"):
        fetch("openml:1451", tmp_path)


@pytest.mark.parametrize("name", ["piechart", "openml:1451"])
@pytest.mark.parametrize("status", ["active", "deactivated", "in_preparation"])
def test_a_dataset_that_is_not_active_gets_a_note(server, tmp_path, name, status):
    publish_piechart(server, status=status)
    (task,) = fetch(name, tmp_path)
    said = f"OpenML lists dataset 1451 as {status.replace('_', ' ')}" in " ".join(task.notes)
    assert said == (status != "active")


def test_the_status_is_given_when_the_file_is_gone(server, tmp_path):
    publish_piechart(server, status="deactivated")
    del server.pages["/file"]
    assert "deactivated" in fetch("piechart", tmp_path).missing["piechart"]


def test_no_note_of_a_download_displaces_another(server, tmp_path):
    publish_piechart(server, features=38, status="deactivated", ignore_attribute="a0")
    (tmp_path / "file").touch()
    (task,) = fetch("piechart", tmp_path / "file")
    parts = ["deactivated", "Left out 'a0'", "not the values", "could not be saved"]
    assert all(part in note for part, note in zip(parts, task.notes, strict=True))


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


@pytest.mark.parametrize("name", ["piechart", "waveform", "forest-cover", "openml:1451"])
def test_downloads_pass_through_folders_with_any_name(server, tmp_path, monkeypatch, name):
    folder = tmp_path / "K\udcf6ln\n"
    try:
        folder.mkdir()
    except OSError, UnicodeError:
        pytest.skip("the file system allows no such name")
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    publish_piechart(server)
    server.pages |= {"/waveform": WAVEFORM, "/forest-cover": COVERTYPE}
    (task,) = fetch(name, folder)
    assert load_tasks([name], folder=folder, offline=True)[0].digest == task.digest


def test_what_a_server_says_is_shown_as_plain_text(server, tmp_path):
    publish_piechart(server, status="gone\x1b[2J\n")
    server.pages["/1496"] = Answer(json.dumps({"error": {"message": "No\x1b[2J\n"}}).encode(), 412)
    loaded = load_tasks(["ringnorm", "piechart"], folder=tmp_path, offline=False)
    assert r"No\x1b[2J\n" in loaded.missing["ringnorm"] and r"gone\x1b[2J\n" in loaded[0].notes[0]


COPY = "/datasets/0000/1451/dataset_1451.pq"


def nominal(values):
    return pd.Categorical(values, ordered=True)


def piechart_frame():
    """A table with the types that OpenML's client gives an ARFF file, and the label first."""
    rows = np.arange(705)
    columns = {"c": nominal(rows >= 644), "a0": (rows % 200).astype(np.uint8)}
    columns |= {f"a{j}": rows % 97 + j / 10 for j in range(1, 37)}
    return pd.DataFrame(columns)


@pytest.fixture
def copy_host(server, serve, monkeypatch):
    """A second host with Piechart's Parquet copy, whose values the catalogue expects."""
    frame = piechart_frame()
    X = frame.drop(columns="c").to_numpy(np.float64)
    y = frame["c"].to_numpy(np.int8)
    content_hash = Task(id="", title="", source="", seed_name="", X=X, y=y).content_hash
    paper = tuple(replace(e, content_hash=content_hash) for e in catalogue.suites()["paper"])
    monkeypatch.setattr(catalogue, "suites", lambda: {"paper": paper})
    host = serve()
    host.pages[COPY] = frame.to_parquet()
    return host


def publish_outage(server, copy_host, **description):
    """Describe Piechart and its copy, and answer 404 for its ARFF file."""
    facts = {"parquet_url": copy_host.url + COPY, "default_target_attribute": "c"}
    publish_piechart(server, **(facts | description))
    del server.pages["/file"]


@pytest.mark.parametrize(
    ("name", "files"),
    [("piechart", ["piechart1.csv"]), ("openml:1451", ["openml-1451.json", "openml-1451.parquet"])],
)
@pytest.mark.parametrize(
    ("page", "answer"),
    [
        (Answer(status=404), "/file answered 404"),
        (Answer(status=504), "/file answered 504"),
        (b"<html>", "/file does not match its checksum"),
        (HANG_UP, "cannot be reached"),
    ],
)
def test_the_parquet_copy_stands_in_for_the_arff_file_and_then_works_offline(
    server, copy_host, tmp_path, name, files, page, answer
):
    publish_outage(server, copy_host)
    server.pages["/file"] = page
    (task,) = fetch(name, tmp_path)
    assert task.X[1, :3].tolist() == [1, 1.1, 1.2]
    assert task.y.tolist() == [0] * 644 + [1] * 61
    (note,) = [note for note in task.notes if "Parquet copy" in note]
    assert answer in note
    assert sorted(path.name for path in tmp_path.iterdir()) == files
    assert load_tasks([name], folder=tmp_path, offline=True)[0].digest == task.digest


def test_the_copy_is_not_asked_for_while_the_arff_file_works(server, copy_host, tmp_path):
    publish_piechart(server, parquet_url=copy_host.url + COPY)
    assert not fetch("piechart", tmp_path).missing
    assert not copy_host.requests


def test_an_older_description_names_the_copy_minio_url(server, copy_host, tmp_path):
    publish_outage(server, copy_host, parquet_url=None, minio_url=copy_host.url + COPY)
    assert not fetch("piechart", tmp_path).missing


@pytest.mark.parametrize("description", [{"format": "Sparse_ARFF"}, {"parquet_url": ["nowhere"]}])
def test_without_a_copy_the_one_answer_is_given(server, tmp_path, description):
    publish_piechart(server, **description)
    del server.pages["/file"]
    why = fetch("piechart", tmp_path).missing["piechart"]
    assert why.startswith(f"Not downloaded: {server.url}/file answered 404 Not Found. Run")


@pytest.mark.parametrize("extra", [{}, {"id": range(705), "hint": 0.5}])
def test_a_copy_may_have_or_lack_the_columns_to_ignore(server, copy_host, tmp_path, extra):
    publish_outage(server, copy_host, row_id_attribute="id", ignore_attribute=["hint"])
    copy_host.pages[COPY] = piechart_frame().assign(**extra).to_parquet()
    assert not fetch("piechart", tmp_path).missing


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (piechart_frame().assign(a1=0.5), "its values are not those"),
        (piechart_frame().head(700), "700 rows instead of 705"),
    ],
)
def test_a_copy_of_another_table_is_refused_and_not_kept(
    server, copy_host, tmp_path, frame, message
):
    publish_outage(server, copy_host)
    copy_host.pages[COPY] = frame.to_parquet()
    why = fetch("piechart", tmp_path).missing["piechart"]
    assert "/file answered 404" in why
    assert f"{COPY} cannot be used" in why
    assert message in why
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("page", "answer"), [(Answer(status=403), "answered 403"), (b"<html>", "cannot be used")]
)
def test_when_the_copy_fails_too_both_answers_are_given(server, copy_host, tmp_path, page, answer):
    publish_outage(server, copy_host)
    copy_host.pages[COPY] = page
    with pytest.raises(MixboostError) as refusal:
        fetch("openml:1451", tmp_path)
    for why in (str(refusal.value), fetch("piechart", tmp_path).missing["piechart"]):
        assert f"{server.url}/file answered 404" in why
        assert f"{copy_host.url}{COPY} {answer}" in why
        assert "online" not in why
    assert not list(tmp_path.iterdir())


def test_going_online_is_advised_only_if_no_host_was_reached(server, point, refusing_url, tmp_path):
    publish_piechart(server, url=f"{refusing_url}/file", parquet_url=refusing_url + COPY)
    why = fetch("piechart", tmp_path).missing["piechart"]
    assert "--fetch` later" in why
    assert why.count("cannot be reached") == 1
    point(*[refusing_url] * 3)
    assert "--fetch` when online" in fetch("piechart", tmp_path).missing["piechart"]


def test_a_copy_gives_the_same_task_as_its_arff_file(server, copy_host, tmp_path):
    header = (
        "@attribute c {no,yes}\n@attribute region {NA,a,A}\n@attribute code {1,2,10}\n"
        "@attribute flag {TRUE,FALSE}\n@attribute text string\n@attribute x real\n@data\n"
    )
    rows = "no,NA,1,TRUE,7,.5\nno,a,2,FALSE,8,?\nno,A,10,?,7,2\nyes,?,1,TRUE,8,2\n"
    columns = {
        "c": nominal(["no", "no", "no", "yes"] * 3),
        "region": nominal(["NA", "a", "A", None] * 3),
        "code": nominal(["1", "2", "10", "1"] * 3),
        "flag": nominal([True, False, None, True] * 3),
        "text": ["7", "8", "7", "8"] * 3,
        "x": [0.5, None, 2, 2] * 3,
    }
    facts = {"default_target_attribute": "c", "parquet_url": copy_host.url + COPY}
    publish(server, 7, header + rows * 3, **facts)
    copy_host.pages[COPY] = pd.DataFrame(columns).to_parquet()
    (original,) = fetch("openml:7", tmp_path / "arff")
    del server.pages["/file"]
    (copy,) = fetch("openml:7", tmp_path / "parquet")
    assert copy.categorical == (0, 1, 2, 3)
    assert copy.digest == original.digest


def test_an_arff_file_in_the_data_folder_is_read_before_a_copy(server, tmp_path):
    publish_piechart(server)
    (tmp_path / "openml-1451.json").write_bytes(server.pages["/1451"])
    (tmp_path / "openml-1451.arff").write_bytes(server.pages["/file"])
    (tmp_path / "openml-1451.parquet").write_bytes(piechart_frame().to_parquet())
    (task,) = load_tasks(["openml:1451"], folder=tmp_path, offline=True)
    assert task.X[0, 0] == 0.5
