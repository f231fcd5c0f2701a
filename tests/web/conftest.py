import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from lafayette import Game
from lafayette._web.links import link_to
from serving import serving
from web.tabletop import DESK, PATIENCE_MS, SERVE, SITE, Table


def pytest_generate_tests(metafunc):
    markers = metafunc.definition.iter_markers("parametrize")
    if "host" in metafunc.fixturenames and not any(each.args[0] == "host" for each in markers):
        metafunc.parametrize("host", [SERVE, SITE], indirect=True)


@pytest.fixture(scope="module")
def host(request):
    """A browser, and the address of the table on a server or on a static host."""
    from playwright.sync_api import sync_playwright

    source, program = request.param
    with ExitStack() as stack:
        if source == "site":
            from site_hosting import hosted_site

            address = stack.enter_context(hosted_site())
        else:
            address = stack.enter_context(serving()).address
        if program == "firefox":
            path = shutil.which("firefox-esr") or shutil.which("firefox")
            assert path, "these tests need Firefox on the PATH"
            # This channel drives an ordinary Firefox, over WebDriver BiDi.
            firefox = stack.enter_context(sync_playwright()).firefox
            browser = firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            path = shutil.which("chromium") or shutil.which("chromium-browser")
            assert path, "these tests need Chromium on the PATH"
            browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=path)
        stack.callback(browser.close)
        yield SimpleNamespace(browser=browser, address=address)


@pytest.fixture
def visit(host):
    """Opens a game, and fails the test if the page errs or asks anything of another host."""
    troubles = []

    def open_table(
        game="deal=32000",
        size=DESK,
        *,
        at=host.address,
        tab_of=None,
        script="",
        first_visit=False,
        **options,
    ):
        options = {
            "reduced_motion": "reduce",
            "viewport": {"width": size[0], "height": size[1]},
        } | options
        context = tab_of.page.context if tab_of else host.browser.new_context(**options)
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("pageerror", troubles.append)
        own = (at, "data:", f"blob:{at.rsplit('/', at.count('/') - 2)[0]}")
        tab.on("request", lambda asked: asked.url.startswith(own) or troubles.append(asked.url))
        if not first_visit:
            script += ";try { localStorage['lafayette-1-welcomed'] = true } catch {}"
        tab.add_init_script(script)
        link = link_to(game) if isinstance(game, Game) else game
        tab.goto(f"{at}#{link}" if link else at)
        tab.wait_for_selector(".pile")
        return Table(tab)

    yield open_table
    for context in host.browser.contexts:
        context.close()
    assert not troubles
