"""Whatever befalls a run, it ends with the rows of an undisturbed one."""

import errno
import os
import random
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import lafayette
from lafayette import InputError
from lafayette._jobs import pool, work, writer
from lafayette._jobs.work import Deciding
from processes import last_output
from runs.support import (
    BATCH,
    BUDGET,
    SEEDS,
    counted,
    forge,
    snapshot,
    stalling_after,
    start_slowed,
    wait_until,
)

EXIT_STATUS = {signal.SIGKILL: -9, signal.SIGTERM: 143, signal.SIGINT: 130, signal.SIGHUP: 129}


def assert_ends_undisturbed(folder, undisturbed):
    assert_frame_equal(
        lafayette.batch(SEEDS, folder, **BUDGET).to_pandas(), undisturbed.to_pandas()
    )
    assert snapshot(folder).keys() == snapshot(undisturbed.path).keys()


def test_signals_at_random_moments(undisturbed, tmp_path):
    chance, folder = random.Random(4), tmp_path / "my run"
    for workers, number in enumerate(EXIT_STATUS, 1):
        goal = counted(folder) + chance.randrange(1, 250)
        with start_slowed(folder, "--workers", workers, setup=stalling_after(goal + 200)) as batch:
            wait_until(lambda goal=goal: counted(folder) >= goal)
            time.sleep(chance.random() / 30)
            batch.send_signal(number)
            output, errors = last_output(batch)
        assert (batch.returncode, output) == (EXIT_STATUS[number], "")
        assert number == signal.SIGKILL or errors.endswith(f"'{folder}' --workers {workers}\n")
        assert not lafayette.open_run(folder).stats().complete
        assert not (folder / "summary.json").exists()
    assert_ends_undisturbed(folder, undisturbed)


def test_checking_goes_on_after_a_kill(tmp_path, searched):
    run = lafayette.batch(SEEDS[:60], tmp_path, check=False, **BUDGET)
    searched.clear()
    with start_slowed(run.path, "--check", setup=stalling_after(30), seeds="99000..99059") as batch:
        wait_until(lambda: run.stats().checked)
        batch.kill()
    rows = run.to_pandas()[:60].query("verdict != 'unknown' and not (checked or certified)")
    lafayette.batch(SEEDS[:60], run.path, check=True, **BUDGET)
    assert sorted(searched) == rows.seed.tolist() != []


def test_a_kill_in_the_middle_of_storing(undisturbed, tmp_path):
    setup = (
        "import os, itertools, lafayette._files as files; files.sync_folder = id\n"
        "calls = itertools.count()\n"
        "os.fsync = lambda file: next(calls) == 4 and (os.ftruncate(file, 99), os._exit(9))"
    )
    with start_slowed(tmp_path, setup=setup) as batch:
        assert batch.wait() == 9
    assert counted(tmp_path) < len(SEEDS)
    assert_ends_undisturbed(tmp_path, undisturbed)


def test_an_interrupt_stores_what_has_come_back(tmp_path, monkeypatch):
    def interrupted(worker, share, do=Deciding.__call__):
        if share.deals[0] == SEEDS[3]:
            raise KeyboardInterrupt
        return do(worker, share._replace(deals=share.deals[:1]))

    monkeypatch.setattr(Deciding, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        lafayette.batch(range(SEEDS[0], 10**20), tmp_path, workers=1, **BUDGET)
    assert counted(tmp_path) == 3


def test_a_full_disk_is_reported_and_loses_nothing(undisturbed, tmp_path):
    limit = (undisturbed.path / "part-000000.parquet").stat().st_size - 400
    setup = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    with start_slowed(tmp_path, "--workers", 4, setup=setup) as batch:
        _, errors = batch.communicate()
    assert batch.returncode == 1
    assert errors.endswith(f"part-000000.parquet: {os.strerror(errno.EFBIG)}\n")
    assert "run the same command again" in errors
    assert 0 < counted(tmp_path) < len(SEEDS)
    assert_ends_undisturbed(tmp_path, undisturbed)


@pytest.mark.parametrize("writes", range(4))
def test_a_disk_that_fills_at_any_write(undisturbed, tmp_path, monkeypatch, writes):
    room = iter(range(writes))

    def fsync(file):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full, pytest.raises(OSError, match="No space"):
        full.setattr(os, "fsync", fsync)
        lafayette.batch(SEEDS, tmp_path, **BUDGET)
    assert_ends_undisturbed(tmp_path, undisturbed)


def test_a_hard_deal_holds_up_only_itself_and_keeps_the_lock(tmp_path, monkeypatch, cli, command):
    solved, folder = threading.Event(), tmp_path / "a"

    def first_is_hard(worker, share, do=Deciding.__call__):
        if share.deals[0] == SEEDS[0]:
            solved.wait()
        return do(worker, share)

    def stored():
        return command("export", "a", "--all-stored").stdout.count("\n") - 1

    monkeypatch.setattr(Deciding, "__call__", first_is_hard)
    monkeypatch.setattr(writer, "_STORE_SECONDS", 0.05)
    with ThreadPoolExecutor() as background:
        try:
            batch = background.submit(lafayette.batch, SEEDS, folder, workers=2, **BUDGET)
            wait_until(lambda: (folder / "manifest.json").exists() and stored() == len(SEEDS) - 1)
            assert counted(folder) == 0
            second = cli(*BATCH, "--out", "a")
            assert second.returncode == 2
            assert "another batch is writing" in second.stderr
        finally:
            solved.set()
    assert batch.result().stats().complete


def test_a_task_that_ends_early_gives_the_rest_back(undisturbed, tmp_path, monkeypatch):
    def impatient(worker, share, do=Deciding.__call__):
        return do(worker, share._replace(deals=share.deals[: len(share.deals) // 2 + 1]))

    monkeypatch.setattr(Deciding, "__call__", impatient)
    assert_ends_undisturbed(tmp_path, undisturbed)


def test_a_stalled_task_hands_in_its_deals_and_the_hard_one_goes_alone(
    undisturbed, tmp_path, monkeypatch
):
    from lafayette._engine.searcher import Searcher
    from lafayette._engine.threads import current_stop

    hard, company = SEEDS[1500], []

    class Stalling(Searcher):
        def decide(self, deals, check):
            if hard in deals:
                company.append(len(deals) - 1)
                if len(deals) > 1:
                    if easy := deals[: deals.index(hard)]:
                        yield from super().decide(easy, check=check)
                    while True:
                        current_stop().require_going()
                        time.sleep(0.01)
            yield from super().decide(deals, check=check)

    monkeypatch.setattr(work, "Searcher", Stalling)
    monkeypatch.setattr(work, "_LONG_BUDGET", 0)
    monkeypatch.setattr(work, "_STALL_SECONDS", 0.5)
    monkeypatch.setattr(pool, "TASK_SECONDS", 1000)
    assert_ends_undisturbed(tmp_path, undisturbed)
    assert company[0] > 0 == company[-1]


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS])
def test_a_disk_without_locks_takes_a_run(tmp_path, monkeypatch, capsys, code):
    def flock(*arguments):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", flock)
    assert lafayette.batch(SEEDS[:3], tmp_path, **BUDGET).stats().deals == 3
    assert "has no locks" in capsys.readouterr().err


def rewrite_without_a_row(part):
    pq.write_table(pq.read_table(part).slice(1), part)


def take_from_another_run(part):
    other = forge(part.parent.with_name("other"), "WL", 100_000, lafayette.Rules(draw=1))
    shutil.copy(other.path / part.name, part)


@pytest.mark.parametrize(
    "damage",
    [
        lambda part: part.write_bytes(b""),
        lambda part: part.write_bytes(part.read_bytes()[:-1]),
        lambda part: part.write_bytes(part.read_bytes() * 2),
        lambda part: shutil.copy(part.with_name("part-000000.parquet"), part),
        rewrite_without_a_row,
        take_from_another_run,
    ],
)
def test_a_damaged_part_is_named_and_done_again(undisturbed, run, command, searched, damage):
    damage(run.path / "part-000001.parquet")
    for reader in (["stats"], ["export", "--out", "x"], ["report", "--out", "x"]):
        with pytest.raises(InputError, match=r"part-000001\.parquet is damaged"):
            command(*reader, "run")
    assert not run.path.with_name("x").exists()
    assert "part-000001.parquet is damaged" in command(*BATCH, "--out", "run").stderr
    assert sorted(searched) == list(range(100_000, SEEDS.stop))
    assert_ends_undisturbed(run.path, undisturbed)


def test_a_change_to_any_byte_of_a_part_is_noticed(tmp_path):
    run = forge(tmp_path / "a", "WL?")
    part = run.path / "part-000000.parquet"
    content = part.read_bytes()
    for place in range(0, len(content), 3):
        part.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        with pytest.raises(InputError, match="is damaged"):
            run.stats()


def test_a_deleted_part_leaves_the_run_unfinished(undisturbed, run):
    (run.path / "part-000001.parquet").unlink()
    assert (run.stats().deals, run.stats().complete) == (1000, False)
    assert_ends_undisturbed(run.path, undisturbed)
