"""Batches on a real scheduler and real workers, all bound to loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal

import lafayette
from processes import last_output
from runs.support import BATCH, BUDGET, SEEDS, counted, stalling_after, start_slowed, wait_until

pytestmark = pytest.mark.cluster

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
ONE_BY_ONE = stalling_after(1000) + "dispatch._LARGEST_TASK = 2"


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start_scheduler(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, *flags, **environment):
        flags = "--nthreads", "1", "--no-nanny", *flags
        return self._start("worker", self.address, *flags, **environment)

    def _start(self, *arguments, **environment):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        options = {"cwd": self.folder, "env": os.environ | environment}
        self.processes.append(subprocess.Popen(command, **options))
        return self.processes[-1]


@pytest.fixture
def dask(tmp_path_factory):
    cluster = Dask(tmp_path_factory.mktemp("dask"))
    try:
        cluster.start_scheduler()
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def test_killed_workers_and_ctrl_c_change_no_row(dask, undisturbed, tmp_path):
    doomed, folder = dask.add_worker(), tmp_path / "a"
    with start_slowed(folder, "--scheduler", dask.address, setup=ONE_BY_ONE) as batch:
        wait_until(lambda: counted(folder) > 20)
        doomed.kill()
        dask.add_worker()
        goal = min(counted(folder) + 100, 1000)
        wait_until(lambda: counted(folder) >= goal or batch.poll() is not None)
        batch.send_signal(signal.SIGINT)
        _, errors = last_output(batch)
    assert (batch.returncode, "Traceback" in errors) == (130, False), errors
    run = lafayette.batch(SEEDS, folder, scheduler=dask.address, **BUDGET)
    assert_frame_equal(run.to_pandas(), undisturbed.to_pandas())

    lost = undisturbed.to_pandas().query("verdict == 'unwinnable'").seed.tolist()
    stats = lafayette.batch(
        lost, tmp_path / "c", scheduler=dask.address, check=True, **BUDGET
    ).stats()
    assert stats.certified == len(lost) > 0

    positions = map(lafayette.deal, SEEDS[:20])
    run = lafayette.batch(positions, tmp_path / "b", scheduler=dask.address, check=True, **BUDGET)
    assert run.to_pandas().nodes.equals(undisturbed.to_pandas().nodes[:20])


def test_a_sweep_goes_to_a_cluster(dask, tmp_path):
    dask.add_worker()
    there, here = (
        lafayette.sweep(
            SEEDS[:40], {"draw": [3, 1]}, tmp_path / name, scheduler=address, max_nodes=20_000
        )
        for name, address in (("a", dask.address), ("b", None))
    )
    assert_frame_equal(there.drop(columns="run"), here.drop(columns="run"))


def test_a_users_policy_travels_to_workers_that_lack_its_module(dask, tmp_path, cli):
    dask.add_worker()
    (tmp_path / "mine.py").write_text("UP = 2\ndef low(position): return dict.fromkeys('CDHS', UP)")
    done = cli(*BATCH, "--out", "a", "--policy", "mine:low", "--scheduler", dask.address)
    assert done.returncode == 0, done.stderr
    low = lambda position: dict.fromkeys("CDHS", 2)  # noqa: E731
    for name, address in (("b", dask.address), ("c", None)):
        run = lafayette.batch(SEEDS, tmp_path / name, policy=low, scheduler=address, **BUDGET)
        assert_frame_equal(run.to_pandas(), lafayette.open_run(tmp_path / "a").to_pandas())
    with pytest.raises(lafayette.InputError, match=r"ZeroDivisionError.*at seed"):
        lafayette.batch(SEEDS, tmp_path / "d", policy=lambda _: 1 / 0, scheduler=dask.address)


def test_a_player_plays_on_a_cluster(dask, tmp_path):
    dask.add_worker()
    there, here = (
        lafayette.batch(SEEDS[:30], tmp_path / name, player="greedy", scheduler=address)
        for name, address in (("a", dask.address), ("b", None))
    )
    assert_frame_equal(there.to_pandas(), here.to_pandas())


def test_a_worker_keeps_no_table_after_a_task(dask, undisturbed, tmp_path):
    worker = psutil.Process(dask.add_worker().pid)
    lafayette.batch(SEEDS[:2], tmp_path / "a", scheduler=dask.address, plain=True, **BUDGET)
    before = worker.memory_info()
    lost = undisturbed.to_pandas().query("verdict == 'unwinnable'").seed[:12]
    flags = {"plain": True, "max_nodes": 1_500_000, "memory": 2048, "check": False}
    stats = lafayette.batch(lost, tmp_path / "b", scheduler=dask.address, **flags).stats()
    assert stats.nodes > 1_500_000
    after = worker.memory_info()
    assert (after.rss - before.rss < 30 << 20, after.vms - before.vms < 1 << 30) == (True, True)


def test_a_paused_worker_is_reported_and_does_not_hang_the_batch(
    dask, tmp_path, monkeypatch, capsys
):
    dask.add_worker("--memory-limit", "40MiB")
    monkeypatch.setattr("lafayette._jobs.cluster._STUCK_SECONDS", 1)
    with pytest.raises(OSError, match=r"every worker stays paused.*--memory-limit"):
        lafayette.batch(range(32_000, 10**9), tmp_path, scheduler=dask.address)
    assert "Dask has paused the worker tcp://127.0.0.1" in capsys.readouterr().err


def test_a_worker_of_another_version_is_refused(dask, tmp_path, cli):
    package = shutil.copytree(Path(lafayette.__file__).parent, tmp_path / "other" / "lafayette")
    (package / "_version.py").write_text('__version__ = "0.0.1"\n')
    with start_slowed(tmp_path / "a", "--scheduler", dask.address) as batch:
        assert "Waiting for a worker" in batch.stderr.readline()
        dask.add_worker(PYTHONPATH=str(package.parent))
        joined_later = batch.stderr.read()
    there_before = cli(*BATCH, "--out", "b", "--scheduler", dask.address)
    assert batch.returncode == there_before.returncode == 1
    for errors in (joined_later, there_before.stderr):
        assert "it has solver version 0.0.1" in errors
        assert "Traceback" not in errors
    assert counted(tmp_path / "a") == counted(tmp_path / "b") == 0


def test_a_lost_scheduler_is_a_clear_error(dask, tmp_path):
    dask.add_worker()
    with start_slowed(tmp_path, "--scheduler", dask.address, setup=ONE_BY_ONE) as batch:
        wait_until(lambda: counted(tmp_path) > 20)
        dask.scheduler.kill()
        _, errors = last_output(batch)
    assert batch.returncode == 1
    assert errors.endswith(f"Error: lost the Dask scheduler at {dask.address}\n")
    assert "Traceback" not in errors, errors


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr("lafayette._jobs.cluster._CONNECT_SECONDS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(OSError, match=f"cannot reach a Dask scheduler at {address}"):
            lafayette.batch(SEEDS, tmp_path / "a", scheduler=address)
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize("address", ["", "no address", "tcp://"])
def test_a_bad_address_is_refused(tmp_path, address):
    with pytest.raises(lafayette.InputError, match="tcp://HOST:PORT"):
        lafayette.batch(SEEDS, tmp_path, scheduler=address)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "lafayette._jobs.cluster", raising=False)
    with pytest.raises(ImportError, match='"cluster" extra'):
        lafayette.batch(SEEDS, tmp_path, scheduler="")


def test_a_cluster_writes_the_bundle_that_this_machine_writes(dask, command):
    dask.add_worker()
    lafayette.batch(range(32000, 32030), "run")
    command("export", "run", "--certificates", "here.gz", "--workers", 1)
    command("export", "run", "--certificates", "there.gz", "--scheduler", dask.address)
    assert Path("there.gz").read_bytes() == Path("here.gz").read_bytes()
