import hashlib
import os
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from epimob.data.download import ORIGIN, Patience, fetch, verified
from epimob.data.sources import DATASETS, Source, sources
from epimob.errors import InputError

BODY = b"place,date\n" * 5000
SOURCE = Source(
    "made_up", f"{ORIGIN}/owner/repo/abc/a%20file%2C%24.csv", f"sha256:{hashlib.sha256(BODY).hexdigest()}", "Nobody", ""
)
QUICK = Patience(timeout=0.5, attempts=3, first_wait=0.01)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def answers(monkeypatch):
    """A server on loopback that gives the listed answers in turn."""
    waiting = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            assert self.path == "/owner/repo/abc/a%20file%2C%24.csv"
            answer = waiting.pop(0)
            if answer == "silence":
                return time.sleep(1)
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Content-Length", str(len(BODY)))
            self.send_header("Retry-After", "0")
            self.end_headers()
            return self.wfile.write({"cut off": BODY[:100], "wrong": BODY[::-1]}.get(answer, BODY))

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("EPIMOB_MIRROR", f"http://127.0.0.1:{server.server_port}/")
    yield waiting
    server.shutdown()


@pytest.mark.parametrize("trouble", [429, 503, "cut off", "silence"])
def test_a_passing_fault_is_retried(answers, trouble):
    answers += [trouble, 200]
    assert fetch(SOURCE, QUICK).read_bytes() == BODY and not answers


@pytest.mark.parametrize(
    ("given", "cause"), [([404], "404"), ([429] * 3, "429"), (["wrong"], "checksum"), (["cut off"] * 3, "Incomplete")]
)
def test_a_lasting_fault_is_named_and_leaves_no_file(answers, given, cause):
    answers += given
    with pytest.raises(InputError, match=f"made_up.*{cause}"):
        fetch(SOURCE, QUICK)
    assert not answers and not list(SOURCE.path.parent.iterdir())


def test_a_good_copy_is_kept_and_a_damaged_one_replaced(answers):
    answers += [200, 200]
    fetch(SOURCE), fetch(SOURCE)
    assert answers == [200]
    SOURCE.path.write_bytes(b"damaged")
    assert fetch(SOURCE).read_bytes() == BODY


def test_no_connection_names_the_source_and_both_remedies(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("EPIMOB_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(InputError, match=r"(?s)made_up.*no connection.*EPIMOB_MIRROR.*make example"):
            fetch(SOURCE, QUICK)


def test_a_folder_mirror_is_verified_too(tmp_path, monkeypatch):
    copy = tmp_path / "mirror/owner/repo/abc/a file,$.csv"
    copy.parent.mkdir(parents=True)
    monkeypatch.setenv("EPIMOB_MIRROR", "mirror")
    copy.write_bytes(b"wrong")
    with pytest.raises(InputError, match="checksum"):
        fetch(SOURCE)
    copy.write_bytes(BODY)
    assert fetch(SOURCE).read_bytes() == BODY


def test_a_git_blob_id_is_a_checksum(tmp_path):
    (tmp_path / "f").write_bytes(b"hello\n")
    assert verified(tmp_path / "f", "git-blob:ce013625030ba8dba906f756967f9e9ca394464a")


def test_every_dataset_has_its_downloads_and_no_two_files_share_a_path():
    assert {name for dataset in DATASETS.values() for name in dataset.downloads} <= set(sources())
    files = [source for group in sources().values() for source in group]
    assert len({source.path for source in files}) == len(files)
    assert all(source.publisher and source.terms and source.address.startswith(ORIGIN) for source in files)


def test_a_failed_secure_connection_is_named(answers, monkeypatch):
    monkeypatch.setenv("EPIMOB_MIRROR", os.environ["EPIMOB_MIRROR"].replace("http:", "https:"))
    with pytest.raises(InputError, match="the secure connection failed"):
        fetch(SOURCE, QUICK)


def test_a_failed_proxy_is_named(answers, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "")
        with pytest.raises(InputError, match="the proxy failed"):
            fetch(SOURCE, QUICK)
