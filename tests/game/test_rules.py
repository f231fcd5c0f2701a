import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings

from lafayette import InputError, Position, Rules, deal
from lafayette._cli.main import cli
from lafayette._formats.typed import typed_rules
from lafayette._game.rules import as_flags, rules_from
from lafayette.testing import rules


def run(command):
    return CliRunner().invoke(cli, command, catch_exceptions=False)


@settings(max_examples=50)
@given(rules())
def test_rules_come_back_from_their_words_and_their_flags(variant):
    assert rules_from(typed_rules(str(variant))) == variant
    assert rules_from(typed_rules(" ".join(as_flags(variant)))) == variant
    printed = run(["deal", "1", "--json", *as_flags(variant)]).stdout
    assert Position.from_dict(json.loads(printed)) == deal(1, variant)


@pytest.mark.parametrize(
    "bad",
    [
        *({"draw": 0}, {"draw": True}, {"game": "x"}, {"transfer": 1}, {"space_runs": None}),
        *({"passes": 0}, {"passes": 2.0}, {"reserve": 21}, {"reserve": None}, {"columns": 8}),
        *({"build": "any"}, {"build": ["any-suit"]}),
    ],
    ids=str,
)
def test_bad_rules_are_refused(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} must be"):
        Rules(**bad)


def test_numpys_values_become_plain_ones():
    given = Rules(game=np.str_("canfield-solvitaire"), draw=np.int64(1))
    assert repr(given) == repr(Rules(game="canfield-solvitaire", draw=1))


def test_unlimited_passes_are_a_setting_like_any_other(tmp_path):
    assert Rules(passes="unlimited") == Rules(passes=None) == Rules()
    assert run("deal 1 --passes unlimited").stdout == run("deal 1").stdout
    (path := tmp_path / "two.txt").write_text(str(deal(1, Rules(passes=2))))
    with pytest.raises(InputError, match="passes 2, which clashes"):
        run(["deal", "--position", str(path), "--passes", "unlimited"])


@pytest.mark.parametrize(
    ("mix", "named"),
    [
        ({"game": "rainbow", "any_space": False}, "needs any-space"),
        ({"game": "rainbow", "up_only": False}, "needs up-only"),
        ({"game": "acme", "meet": 13}, "cannot have meet 13"),
        ({"start": "twos"}, r"\(start twos\) .* needs up-only"),
    ],
)
def test_a_mix_that_makes_no_sense_is_refused_by_name(mix, named):
    with pytest.raises(InputError, match=named):
        Rules(**mix)


def test_canfield_is_refused_with_the_three_games_that_it_may_mean():
    three = "(?s)canfield-pysolfc.*canfield-solvitaire.*canfield-strict"
    with pytest.raises(InputError, match=three):
        Rules(game="canfield")
    with pytest.raises(InputError, match=three):
        run("deal 1 --game canfield")


def test_what_was_stored_as_canfield_is_solvitaires():
    position = deal(1, Rules(game="canfield-solvitaire", draw=1))
    stored = position.to_dict() | {"rules": {"game": "canfield", "draw": 1}}
    assert Position.from_dict(stored) == Position.from_dict(stored, position.rules) == position
    assert Position.from_text(str(position).replace("canfield-solvitaire", "Canfield")) == position


def test_a_flag_changes_a_games_rule_in_either_direction():
    flags = "--game canfield-pysolfc --worry-back --run-moves any --no-refill"
    stated = json.loads(run(f"deal 1 --json {flags}").stdout)["rules"]
    changes = {"worry_back": True, "run_moves": "any", "refill": False}
    assert stated == {"game": "canfield-pysolfc", **changes}


def test_canfields_own_settings_are_accepted():
    assert Rules(**Rules(game="canfield-solvitaire").to_dict()).up_only
