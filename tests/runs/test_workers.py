"""The one worker system, as a program that calls us meets it."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from lafayette import InputError
from lafayette._runs.processes import map_in_processes
from processes import last_output

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}


def test_a_closure_runs_in_other_processes_and_answers_in_order(capfd):
    offset = 7

    def work(item):
        print("noise")
        return item + offset, os.getpid()

    answers, processes = zip(*map_in_processes(work, range(300), 2), strict=True)
    assert answers == tuple(range(7, 307))
    assert len(set(processes)) == 3
    assert capfd.readouterr().out == "noise\n"  # The first item is done here.
    for process in set(processes) - {os.getpid()}:
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


@pytest.mark.parametrize(
    ("fault", "error"),
    [(lambda: 1 / 0, ZeroDivisionError), (lambda: os._exit(3), ChildProcessError)],
)
def test_a_failure_comes_after_all_earlier_answers(fault, error):
    answers = map_in_processes(lambda item: fault() if item == 5 else item, range(10**20), 2)
    with closing(answers):
        assert [next(answers) for _ in range(5)] == [0, 1, 2, 3, 4]
        with pytest.raises(error):
            next(answers)


def test_what_cannot_be_sent_works_with_one_worker():
    lock = threading.Lock()
    with pytest.raises(InputError, match="use 1 worker"):
        list(map_in_processes(lambda item: lock.locked(), range(2), 2))
    assert list(map_in_processes(lambda item: lock.locked(), range(2), 1)) == [False, False]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_its_parent(number):
    script = """
import time
from lafayette._runs.processes import map_in_processes
list(map_in_processes(lambda item: item and (print("busy"), time.sleep(600)), range(3), 2))
"""
    with subprocess.Popen([sys.executable, "-c", script], **PIPES) as parent:
        assert "busy" in parent.stderr.readline()
        parent.send_signal(number)
        last_output(parent)  # The workers hold its standard error open while they live.
    assert parent.returncode == -number


def test_a_program_keeps_its_choice_of_start_method(tmp_path):
    script = """
import multiprocessing, multiprocessing.resource_tracker, lafayette
from lafayette._runs.processes import map_in_processes
lafayette.batch([5], "a", max_nodes=9)
list(map_in_processes(abs, range(2), 2))
multiprocessing.set_start_method("spawn")
multiprocessing.resource_tracker.register = print  # Every semaphore is announced to this.
lafayette.batch([5], "b", max_nodes=9)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, **PIPES)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


def test_a_script_that_is_interrupted_does_not_wait_for_the_compiler(tmp_path):
    script = """
import time, lafayette
from lafayette._runs.task import Decider
Decider.do = lambda *task: (print("compiling", flush=True), time.sleep(600))
lafayette.batch([5], "a")
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **PIPES) as process:
        assert process.stdout.readline() == "compiling\n"
        process.send_signal(signal.SIGINT)
        last_output(process)
    assert process.returncode == -signal.SIGINT
