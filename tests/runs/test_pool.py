"""The one way to share work, as a program that calls us meets it."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from lafayette import InputError
from lafayette._jobs import pool
from lafayette._jobs.pool import Job, in_order
from processes import last_output

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
IMPORTS = "from lafayette._jobs.pool import Job, in_order"


def in_processes(function, items, workers=2):
    return in_order(Job(lambda: function, in_python=True), items, workers)


def test_a_closure_runs_in_other_processes_and_answers_in_order(capfd):
    offset = 7

    def work(item):
        print("noise")
        return item + offset, os.getpid()

    answers, processes = zip(*in_processes(work, range(100)), strict=True)
    assert answers == tuple(range(7, 107))
    assert len(set(processes) - {os.getpid()}) == 2
    assert capfd.readouterr().out == ""
    for process in set(processes):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


@pytest.mark.parametrize(
    ("fault", "error"),
    [(lambda: 1 / 0, ZeroDivisionError), (lambda: os._exit(3), ChildProcessError)],
)
def test_a_failure_comes_after_all_earlier_answers(fault, error):
    with closing(in_processes(lambda item: fault() if item == 5 else item, range(10**20))) as rest:
        assert [next(rest) for _ in range(5)] == [0, 1, 2, 3, 4]
        with pytest.raises(error):
            next(rest)


def test_what_cannot_be_sent_works_with_one_worker():
    lock = threading.Lock()
    with pytest.raises(InputError, match="use 1 worker"):
        list(in_processes(lambda item: lock.locked(), range(2)))
    assert list(in_processes(lambda item: lock.locked(), range(2), 1)) == [False, False]


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000\n"}, 16),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "9900000 100000\n"}, 16),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_the_default_keeps_to_a_containers_quota(tmp_path, monkeypatch, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(pool, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    assert (pool.worker_count(None), pool.worker_count(5)) == (cores, 5)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_its_parent(number):
    script = f"""import time; {IMPORTS}
list(in_order(Job(lambda: lambda item: (print("busy"), time.sleep(600)), True), range(3), 2))
"""
    with subprocess.Popen([sys.executable, "-c", script], **PIPES) as parent:
        assert "busy" in parent.stderr.readline()
        parent.send_signal(number)
        last_output(parent)  # The workers hold its standard error open while they live.
    assert parent.returncode == -number


@pytest.mark.slow
def test_a_script_is_not_run_again_and_keeps_its_choice_of_start_method(tmp_path):
    (tmp_path / "script.py").write_text("""
import multiprocessing, lafayette
print("once")
lafayette.batch([5, 6], "a", player=lambda view: None, workers=2)
multiprocessing.set_start_method("spawn")
""")
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, **PIPES)
    assert (done.returncode, done.stdout, done.stderr) == (0, "once\n", "")


@pytest.mark.slow
def test_a_script_that_is_interrupted_does_not_wait_for_its_threads(tmp_path):
    script = f"""import time; {IMPORTS}
list(in_order(Job(lambda: lambda item: (print("busy", flush=True), time.sleep(600))), [1]))
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **PIPES) as process:
        assert process.stdout.readline() == "busy\n"
        process.send_signal(signal.SIGINT)
        last_output(process)
    assert process.returncode == -signal.SIGINT
