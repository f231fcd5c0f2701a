"""Lists of seeds, as they are printed and as people save them."""

import json

import pytest

import lafayette
from lafayette import InputError
from lafayette._jobs.deals import typed_seeds

SEEDS = [32_014, 7, 37_500_088_040_934_891_520]
A, B, C = SEEDS


def read(tmp_path, text):
    (tmp_path / "seeds").write_bytes(text.encode())
    return list(typed_seeds(None, str(tmp_path / "seeds")).labels)


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}\n{C}\n",
        f"\ufeff{A}\r\n\r\n  {B} \r\n{C}",
        f"{A}, {B}, {C}",
        f"[{A}, {B},\n {C}]",
        json.dumps(list(map(str, SEEDS)), indent=1),
        f"Hard deals of 32000..41999\n===\n# From May\n"
        f"{A}  # nice\n#ms{B}\n#{C}\nFound 3 among 9 deals.",
        f"Seeds: {A} {B} {C}",
        f"- {A}\n- {B}\n- {C}",
        f"1. {A}\n2. {B}\n3. {C}",
        f"seed\n32,014\n{B}.0\n3750-0088-0409-3489-1520",
        f'My list;\nSeed;nodes\n"{A}";5\n;\n{B};6\n\'{C};7',
        f",seed,cause\n0,{A},\n1,{B},x\n2,{C},y",
        f"| seed | nodes |\n| --- | --- |\n| {A} | 1 |\n| {B} | 2 |\n| {C} | 3 |",
        f"{A},winnable\n{B},unknown\n{C},winnable",
        json.dumps({"seeds": list(map(str, SEEDS)), "looked_at": 5}),
        "\n".join(json.dumps({"seed": str(seed), "nodes": 5}) for seed in SEEDS),
    ],
    ids=range(16),
)
def test_each_form_gives_the_same_seeds(tmp_path, text):
    assert read(tmp_path, text) == SEEDS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3200o\n32001", "line 1: bad seed '3200o'"),
        ("32000\nand so on", "line 2: bad seed 'and'"),
        ("Hard ones: 32000, 32001\n5", "line 1: bad seed 'Hard'"),
        ("32,123\n32,124", "line 1: .* one seed or several"),
        ("32 014, 32 026", "digits alone"),
        ("32000,57\n32001,99", "table without a heading"),
        ("seed,nodes\n32,000,57", "line 2 does not have the 2 columns"),
        ("seed\n3.75001E+19", "line 2: .* spreadsheet has rounded"),
        ("5\n#VALUE!\n9", "line 2: bad seed"),
        ("seed,nodes\n#N/A,5\n9,5", "line 2: bad seed"),
        ("32000..3200x\n9", "line 1: bad seed"),
        ("Lost: 5\n9", "line 1: bad seed"),
        ("line,verdict\n1,winnable", "not seeds"),
        ("5\n9\n5", "seed 5 is given twice"),
        ("1..99999999999", "too long"),
        ("seed\n", "no deals"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"seeds: .*{cause}"):
        read(tmp_path, text)


def test_every_command_takes_what_find_prints(tmp_path, command):
    lost = "--where", "verdict == 'unwinnable'"
    found = command("find", "--seeds", "32000..32029", *lost, "--show", "nodes").stdout
    (tmp_path / "lost.csv").write_text(found)
    listed = "--seeds-from", "lost.csv", "--json"
    assert json.loads(command("find", *listed, *lost).stdout)["seeds"] == ["32014", "32026"]
    assert json.loads(command("batch", *listed, "--out", "a").stdout)["unwinnable"] == 2
    assert lafayette.batch([32_014, 32_026], "a").stats().deals == 2
    [row] = json.loads(command("sweep", *listed, "--vary", "draw=3", "--out", "s").stdout)
    assert row["unwinnable"] == 2
    games = command("autoplay", *listed, "--player", "greedy", "--workers", 1)
    assert json.loads(games.stdout)["games"] == 2
    for arguments in (["export", "a"], ["autoplay", *listed]):
        with pytest.raises(InputError, match="cannot write lost"):
            command(*arguments, "--out", "lost.csv")
    with pytest.raises(InputError, match="--seeds-from"):
        command("sweep", *listed, "--seeds", "1..2", "--vary", "draw=3", "--out", "s")


def test_export_spares_the_runs_input_from_any_folder(tmp_path, command, monkeypatch):
    (tmp_path / "lost.csv").write_text("seed,verdict\n9,x\n5,x\n")
    command("batch", "--seeds-from", "lost.csv", "--out", "a")
    monkeypatch.chdir(tmp_path / "a")
    with pytest.raises(InputError, match="overwrite an input"):
        command("export", ".", "--out", "../lost.csv")
