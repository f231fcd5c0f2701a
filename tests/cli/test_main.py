"""What every command gets from the entry point."""

import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from lafayette._cli.main import cli as commands

RUN = Path(__file__).parents[1] / "runs" / "format-1" / "seed-range"


@pytest.mark.parametrize(
    ("arguments", "closed", "status"),
    [
        (["verify", "32000", "--moves", "-"], "stdout", 1),
        (["deal", "32000"], "stdout", 0),
        (["export", RUN], "stdout", 0),
        (["deal", "x"], "stderr", 2),
    ],
)
def test_a_closed_pipe_changes_no_exit_status(arguments, closed, status):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writer}
    done = subprocess.run([sys.executable, "-m", "lafayette", *arguments], input=b"draw", **streams)
    os.close(writer)
    assert (done.returncode, done.stdout or b"", done.stderr or b"") == (status, b"", b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_a_failure():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "lafayette", "deal", "32000"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
def test_too_little_memory_for_the_libraries_is_a_clear_refusal(cli, tmp_path):
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (150 << 20, 150 << 20))
    done = cli("batch", "--seeds", "32000..32001", "--out", "a", preexec_fn=cap)
    assert (done.returncode, "ulimit -v" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    ("instruction", "words", "answer"),
    [
        ("bash_source", "", "complete -o nosort -F _lafayette_completion lafayette"),
        ("bash_complete", "lafayette bat", "plain,batch"),
        ("bash_complete", "lafayette batch --positions de", "file,de"),
    ],
)
def test_a_shell_can_complete_commands(cli, instruction, words, answer):
    asking = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    done = cli(env=os.environ | asking | {"_LAFAYETTE_COMPLETE": instruction})
    assert (done.returncode, answer in done.stdout) == (0, True)


@pytest.mark.parametrize("name", commands.list_commands(None))
def test_every_option_that_takes_one_value_refuses_two(name):
    for option in commands.get_command(None, name).params:
        if not isinstance(option, click.Option) or option.multiple:
            continue
        flag = option.opts[0]
        one, other = list(getattr(option.type, "choices", ["1", "2"]))[:2]
        if "confidence" in flag:
            one, other = "0.5", "0.9"
        words = [flag, *option.secondary_opts] if option.is_flag else [flag, one, f"{flag}={other}"]
        if len(words) > 1:
            done = CliRunner().invoke(commands, [name, *words])
            assert done.exit_code == 2, flag
            assert f"{flag} is given twice" in done.stderr or "not both" in done.stderr, flag


def test_an_option_may_repeat_its_value():
    done = CliRunner().invoke(commands, "deal 1 --draw 1 --draw=01 --up-only --up-only")
    assert (done.exit_code, done.stderr) == (0, "")
