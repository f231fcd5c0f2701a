from urllib.parse import urlsplit

import pytest

from lafayette import Game
from lafayette._web.links import link_to
from serving import serving
from web.tabletop import DESK, PATIENCE_MS, SERVE, SITE, Table


def pytest_generate_tests(metafunc):
    markers = metafunc.definition.iter_markers("parametrize")
    if "visit" in metafunc.fixturenames and not any(each.args[0] == "address" for each in markers):
        metafunc.parametrize("address", [SERVE, SITE], indirect=True)


@pytest.fixture(scope="module")
def address(request):
    """The address of the table, on a server or on a static host."""
    if request.param == "site":
        from site_hosting import hosted_site

        with hosted_site() as address:
            yield address
    else:
        with serving() as process:
            yield process.address


@pytest.fixture
def visit(browser, address):
    """Opens a game, and fails the test if the page errs or asks anything of another host."""
    troubles = []

    def open_table(
        game="deal=32000",
        size=DESK,
        *,
        at=address,
        tab_of=None,
        script="",
        first_visit=False,
        **options,
    ):
        viewport = {"width": size[0], "height": size[1]}
        options = {"reduced_motion": "reduce", "viewport": viewport} | options
        context = tab_of.page.context if tab_of else browser.new_context(**options)
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("pageerror", troubles.append)
        tab.on(
            "request", lambda asked: urlsplit(at).netloc in asked.url or troubles.append(asked.url)
        )
        if not first_visit:
            script += ";try { localStorage['lafayette-1-welcomed'] = true } catch {}"
        tab.add_init_script(script)
        link = link_to(game) if isinstance(game, Game) else game
        tab.goto(f"{at}#{link}" if link else at)
        tab.wait_for_selector(".pile")
        return Table(tab)

    yield open_table
    for context in browser.contexts:
        context.close()
    assert not troubles
