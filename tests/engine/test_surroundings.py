"""A capped address space, and a compile cache that is damaged or cannot be saved."""

import os
import subprocess
import sys
from inspect import unwrap
from itertools import pairwise

import pytest

import lafayette
from lafayette._engine import memory
from lafayette._kernel import cache, replay
from planting import copy_of_package

resource = pytest.importorskip("resource")

PROGRAM = """
from lafayette._kernel.jit import entry_point

@entry_point
def answer(number):
    return 1234567 * number

print(answer(2))
"""


def limited(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


@pytest.fixture
def run_program(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DISABLE_JIT": "0"}

    def run(**options):
        command = [sys.executable, "-B", tmp_path / "program.py"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
        assert (done.returncode, done.stdout) == (0, "2469134\n"), done.stderr
        return done.stderr

    return run


def truncated(content):
    return content[: len(content) // 2]


def with_another_constant(content):
    return content.replace((1234567).to_bytes(4, "little"), (7654321).to_bytes(4, "little"))


@pytest.mark.slow
def test_a_damaged_cache_is_made_again(tmp_path, run_program):
    run_program()
    for suffix, damage in (("nbi", truncated), ("nbc", truncated), ("nbc", with_another_constant)):
        (file,) = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        assert run_program().startswith("Compiling")
    assert run_program() == ""


@pytest.mark.slow
def test_a_cache_that_cannot_be_saved_is_only_mentioned(run_program):
    errors = run_program(preexec_fn=limited(resource.RLIMIT_FSIZE, 2000))
    assert "cannot save the cache (File too large)" in errors


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("kilobytes", [*range(200_000, 900_000, 100_000), 1_200_000])
def test_every_cap_gives_a_verdict_or_a_refusal(cli, kilobytes):
    lafayette.solve(lafayette.deal(32000))  # So that the command need not compile.
    cap = limited(resource.RLIMIT_AS, kilobytes * 1024)
    done = cli("solve", 32000, preexec_fn=cap, timeout=120)
    if done.returncode == 0 or kilobytes > 1_000_000:
        assert done.stdout.startswith("winnable"), done.stderr
    else:
        assert done.returncode == 2
        assert done.stderr.startswith("Error: memory:")


def test_the_cache_is_keyed_on_every_file_that_an_entry_point_imports(tmp_path, monkeypatch):
    package = copy_of_package(tmp_path)
    monkeypatch.setattr(cache, "_PACKAGE", package)
    digests = [cache.source_digest(unwrap(replay.replay_wins))]
    for name in ("checker.py", "_kernel/realise.py", "_kernel/cardsets.py", "_cli/main.py"):
        with (package / name).open("a") as file:
            file.write("CHANGED = True\n")
        digests.append(cache.source_digest(unwrap(replay.replay_wins)))
    assert [old != new for old, new in pairwise(digests)] == [True, True, True, False]


def test_short_memory_decides_easy_deals_and_refuses_to_change_a_result(monkeypatch):
    monkeypatch.setattr(memory, "has_room", lambda mebibytes: False)
    assert lafayette.solve(lafayette.deal(32000), brief=True).verdict == "winnable"
    with pytest.raises(lafayette.InputError, match=r"more than the 6 MiB .* of the 768"):
        lafayette.solve(lafayette.deal(80), plain=True)
