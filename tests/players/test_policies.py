"""With a player, a policy for `meet` sees no more than the player does."""

import json

import pytest

from lafayette import Game, InputError, Rules, autoplay_seeds, batch, deal

PEEKING = """
def heights(position):
    with open("shown.txt", "a") as file:
        print("shown", *position.reserve, *position.stock, file=file)
    return dict.fromkeys("CDHS", 9)
"""


@pytest.mark.parametrize("policy", ["best", "visible", "meeting-point"])
def test_a_policy_that_reads_hidden_cards_is_refused(policy, tmp_path):
    with pytest.raises(InputError, match=f"meet {policy} reads cards that a player has not seen"):
        batch([32000], rules=Rules(meet=policy), player="greedy", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_policy_that_reads_no_card_binds_the_game():
    views = []
    autoplay_seeds([32000], rules=Rules(meet="balanced"), player=views.append, workers=1)
    assert [view.rules.meet for view in views] == [6]


@pytest.mark.parametrize(
    "arguments",
    [
        ["autoplay", 32000],
        ["autoplay", "--position", "deal.json"],
        ["autoplay", "--seeds", "32000..32000", "--workers", 1],
        ["batch", "--positions", "deal.json", "--out", "run", "--workers", 1],
    ],
    ids=lambda arguments: f"{arguments[0]} {arguments[1]}",
)
def test_a_users_policy_is_shown_only_the_view(arguments, command, tmp_path):
    (tmp_path / "peeking.py").write_text(PEEKING)
    (tmp_path / "deal.json").write_text(json.dumps(deal(32000).to_dict()))
    done = command(*arguments, "--player", "greedy", "--meet", "peeking.py:heights")
    view = Game(deal(32000)).view
    assert done.exit_code == 0
    shown = set((tmp_path / "shown.txt").read_text().splitlines())
    assert shown == {" ".join(["shown", *view.reserve, *view.stock])}
