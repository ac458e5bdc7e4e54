"""Python processes that last for a whole local run, and carry out its jobs one after another.

Snakemake starts a new Python for each job, and loading the numerical libraries takes longer than most jobs do. So that
Python hands its script to a worker, which has them loaded, and waits. A job that finds no worker runs where it is.
"""

import atexit
import fcntl
import gc
import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

FOLDER_VARIABLE = "EPIMOB_WORKERS"  # names the folder of the workers' sockets, which only its owner can enter


def start(count: int) -> None:
    """Start workers for the jobs of this process. They end when it does, even if it is killed."""
    with suppress(OSError):  # without a place for sockets, each job runs in its own process
        folder = Path(tempfile.mkdtemp(prefix="epimob-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        for number in range(count):
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(str(folder / f"{number:04}.socket"))
                listener.listen()
                command = [sys.executable, "-P", "-m", __name__, str(listener.fileno())]
                worker = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
            atexit.register(worker.communicate)
        os.environ[FOLDER_VARIABLE] = str(folder)


def hand_over(script: str, job: Any) -> int | None:
    """The exit status of the script in the first free worker, which is the likeliest to be warm. None without one."""
    folder = os.environ.pop(FOLDER_VARIABLE, None)
    if folder is None or job.threads > 1:  # a worker's libraries keep the one thread that they started with
        return None
    for address in sorted(Path(folder).glob("*.socket")):
        with suppress(BlockingIOError, ConnectionRefusedError), address.with_suffix(".lock").open("a") as claim:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with Client(str(address)) as worker:
                return _ask(worker, script, job)
    return None


def _ask(worker: Connection, script: str, job: Any) -> int:
    try:
        worker.send((script, job, dict(os.environ)))
        return worker.recv()
    except EOFError, ConnectionError:
        raise ChildProcessError("The job's process was ended, perhaps for lack of memory.") from None


def _serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    folder = Path(listener.getsockname()).parent
    threading.Thread(target=_end_with_parent, args=[folder], daemon=True).start()
    while True:
        with suppress(EOFError, ConnectionError), Connection(listener.accept()[0].detach()) as client:
            client.send(_run(*client.recv()))
        gc.collect()
        gc.freeze()  # what is left is the libraries', which no later collection needs to look at


def _run(script: str, job: Any, variables: dict[str, str]) -> int:
    os.environ.update(variables)
    try:
        runpy.run_path(script, {"snakemake": job})
    except SystemExit as stop:
        return int(bool(stop.code))
    return 0


def _end_with_parent(folder: Path) -> None:
    while os.read(sys.stdin.fileno(), 1):  # nothing is ever written: the pipe closes when the parent ends
        pass
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
