"""The one way to share work, as a program that calls us meets it."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from lafayette import InputError
from lafayette._jobs.pool import TASK_SECONDS, Job, TaskSize, in_sized_order
from processes import last_output

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
IMPORTS = "from lafayette._jobs.pool import Job, open_pool"


@pytest.fixture(autouse=True)
def processes_at_once(monkeypatch):
    monkeypatch.setattr("lafayette._jobs.pool._ALONE_SECONDS", 0)


def in_processes(function, items, workers=2):
    """The first item is done in this process."""
    rest = iter(items)
    return in_sized_order(
        Job(lambda: function, in_python=True), lambda _: next(rest, None), workers
    )


def test_a_closure_runs_in_other_processes_and_answers_in_order(capfd):
    offset = 7

    def work(item):
        print("noise")
        return item + offset, os.getpid()

    answers, processes = zip(*in_processes(work, range(100)), strict=True)
    assert answers == tuple(range(7, 107))
    assert os.getpid() not in processes[1:]
    assert capfd.readouterr().out == "noise\n"
    for process in set(processes[1:]):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


def test_a_failure_comes_after_all_earlier_answers():
    with closing(in_processes(lambda item: 1 // (item != 5) * item, range(10**20))) as rest:
        assert [next(rest) for _ in range(5)] == [0, 1, 2, 3, 4]
        with pytest.raises(ZeroDivisionError):
            next(rest)


def test_a_worker_that_dies_is_reported():
    with pytest.raises(ChildProcessError, match="a worker died"):
        list(in_processes(lambda item: item and os._exit(3), range(3)))


def test_tasks_grow_by_steps_and_shrink_at_once():
    size, sizes = TaskSize(), []
    for seconds_a_deal in (1e-6, 1e-6, 1e-6, TASK_SECONDS / 2, 100):
        size.update(size.deals, size.deals * seconds_a_deal)
        sizes.append(size.deals)
    assert sizes == [8, 64, 512, 2, 1]


def test_what_cannot_be_sent_works_with_one_worker():
    lock = threading.Lock()
    with pytest.raises(InputError, match="use 1 worker"):
        list(in_processes(lambda item: lock.locked(), range(2)))
    assert list(in_processes(lambda item: lock.locked(), range(2), 1)) == [False, False]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_its_parent(number):
    script = f"""import time; {IMPORTS}
pool = open_pool(Job(lambda: lambda item: (print("busy"), time.sleep(600)), True), 2)
try:
    pool.submit(1).result()
finally:
    pool.close()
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
open_pool(Job(lambda: lambda item: (print("busy", flush=True), time.sleep(600)))).submit(1).result()
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **PIPES) as process:
        assert process.stdout.readline() == "busy\n"
        process.send_signal(signal.SIGINT)
        last_output(process)
    assert process.returncode == -signal.SIGINT
