import os
import shutil
import signal
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings

import lafayette
from lafayette._jobs.work import Deciding
from runs.support import BUDGET, SEEDS

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.register_profile(
    "no-shrinking", settings.get_profile("seeded"), phases=[Phase.explicit, Phase.generate]
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the commands that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def pytest_sessionstart(session):
    """Build the kernel before any test, so that no command has to say that it is building."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Hundreds of commands would compile anew.
    lafayette.solve(lafayette.deal(32000), brief=True)


@pytest.fixture
def cli(tmp_path):
    """Runs the command line in a process of its own, in the test's folder."""

    def run(*arguments, stdin=None, **options):
        command = [sys.executable, "-m", "lafayette", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, **options
        )

    return run


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command in this process, which is quicker than `cli`. Errors are raised."""
    from click.testing import CliRunner

    from lafayette._cli.main import cli

    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)

    return invoke


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Writes text or bytes to a file, and gives its path."""
    path = tmp_path_factory.mktemp("typed") / "typed.txt"

    def save(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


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


@pytest.fixture
def page(browser):
    """A page in headless Chromium. It is closed after the test, with any others."""
    yield browser.new_page()
    for context in browser.contexts:
        context.close()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "the browser tests need chromium on the PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        yield browser
        browser.close()
