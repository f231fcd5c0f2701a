import shutil

import pytest

import lafayette
from lafayette._jobs.work import Deciding
from runs.support import BUDGET, SEEDS


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """A run that one worker finished in one go. Tests only read it."""
    return lafayette.batch(SEEDS, tmp_path_factory.mktemp("runs") / "calm", workers=1, **BUDGET)


@pytest.fixture
def run(undisturbed, tmp_path):
    """A copy of that run, in the folder `run`."""
    return lafayette.open_run(shutil.copytree(undisturbed.path, tmp_path / "run"))


@pytest.fixture
def searched(monkeypatch):
    """The deals that batches in this process have decided."""
    deals_done = []

    def recording(worker, task, do=Deciding.__call__):
        done = do(worker, task)
        deals_done.extend(task.deals[: len(done.results)])
        return done

    monkeypatch.setattr(Deciding, "__call__", recording)
    return deals_done
