"""Signals that come at the most awkward moments."""

import os
import signal
import subprocess
import sys
from itertools import takewhile

import pytest

from processes import last_output

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]

PROGRAM = """
import atexit, contextlib, signal, time
from lafayette._cli.main import cli, main

def pause():
    print("paused", flush=True)
    work()

def work():
    while True:
        time.sleep(0.01)

class Doomed:
    def __del__(self):
        pause()

@cli.command()
def finalizing():
    try:
        Doomed()
        work()
    finally:
        print("tidied")

@cli.command()
def swallowing():
    try:
        with contextlib.suppress(BaseException):
            pause()
        work()
    finally:
        print("tidied")

@cli.command()
def stuck():
    try:
        pause()
    finally:
        work()

@cli.command()
def disguising():
    try:
        pause()
    except BaseException:
        raise ImportError from None

@cli.command()
def background():
    signal.raise_signal(signal.SIGINT)
    print("undisturbed")
"""


def signalled(number, *arguments, setup=""):
    """The status, output and errors of a command that gets the signal once it has paused."""
    command = [sys.executable, "-c", f"{PROGRAM}\n{setup}\nmain()", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        before = "".join(takewhile(lambda line: line != "paused\n", process.stdout))
        process.send_signal(number)
        after, errors = last_output(process)
    return process.returncode, before + after, errors


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("arguments", [["deal", "32000"], ["deal", "x"], ["--version"]])
@pytest.mark.slow
def test_a_signal_ends_an_exiting_command_quietly(cli, arguments, number):
    calm = cli(*arguments)
    ended = signalled(number, *arguments, setup="atexit.register(pause)")
    assert ended == (-number, calm.stdout, calm.stderr)  # A shell reports 130 or 143.


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("library", ["finalizing", "swallowing"])
def test_a_dropped_interrupt_still_unwinds_the_command(library, number):
    assert signalled(number, library) == (128 + number, "tidied\n", "")


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("library", ["stuck", "disguising"])
@pytest.mark.slow
def test_no_library_can_keep_a_signal_from_ending_the_command(library, number):
    assert signalled(number, library) == (128 + number, "", "")


def test_a_background_job_goes_on_ignoring_ctrl_c():
    script = f"{PROGRAM}\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nmain()"
    assert subprocess.check_output([sys.executable, "-c", script, "background"]) == b"undisturbed\n"


AT_AN_IMPORT = """
import os, signal, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == os.environ["AT"]:
        signal.raise_signal(signal.SIGINT)

sys.addaudithook(interrupt)
"""


@pytest.mark.parametrize("module", ["lafayette._errors", "click", "lafayette._cli.options"])
@pytest.mark.parametrize("start", [["-m", "lafayette"], ["bin/lafayette"]])
def test_ctrl_c_while_the_command_loads_gives_no_traceback(tmp_path, start, module):
    (tmp_path / "sitecustomize.py").write_text(AT_AN_IMPORT)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/lafayette").write_text("from lafayette._cli.main import main\nmain()")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    setting = {"env": os.environ | {"AT": module, "PYTHONPATH": path}, "cwd": tmp_path}
    done = subprocess.run([sys.executable, *start, "solve", "1"], capture_output=True, **setting)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")


def test_a_program_that_imports_the_package_keeps_its_ctrl_c():
    script = "import lafayette, signal; print(signal.getsignal(signal.SIGINT).__name__)"
    printed = subprocess.check_output([sys.executable, "-c", script, "lafayette"], text=True)
    assert printed == "default_int_handler\n"
