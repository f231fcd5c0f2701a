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
        f"Hard deals\n===\n# From May 2024\n{A}  # nice\n#ms{B}\n#todo\n#{C}",
        f"#{A}\n{B}..{B}\n#3750-0088-0409-3489-1520",
        f'seed\n"32,014"\n{B}.0\n3750-0088-0409-3489-1520',
        f'3 deals of 2024;\nSeed;nodes\n"{A}";5\n;\n{B};6\n\'{C};7',
        f",seed,cause\n0,{A},\n1,{B},x\n2,{C},y",
        f'note,seed\n#todo,{A}\nFound 2 wins,{B}\n# a remark\n"two\nlines",{C}',
        f"| seed | nodes |\n| --- | --- |\n| {A} | 1 |\n| {B} | 2 |\n| {C} | 3 |",
        f"```csv\n// From 2024\n{A},,\n,,\n{B},,\n{C},,\n```",
        json.dumps({"seeds": list(map(str, SEEDS)), "looked_at": 5}, indent=1),
        json.dumps([{"seed": seed} for seed in SEEDS]),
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
        ("Hard ones: 32000, 32001\n5", "line 1: .* neither seeds nor a title"),
        ("Game #32001: hard\n40000", "line 1: .* neither seeds nor a title"),
        ("1. 32001\n2. 32002", "line 1: bad seed '1.'"),
        ("32,123\n32,124", "line 1: .* one seed or several"),
        ("32,123, 45,456", "line 1: .* one seed or several"),
        ("5 32,123", "line 1: .* one seed or several"),
        ("3750 1088 1409 3489 1520", "line 1: .* one seed or several"),
        ("32 014, 32 026", "digits alone"),
        ("32000,57\n32001,99", "table without a heading"),
        ("32001,87\n32002\n32003,112", "line 1 .* table without a heading"),
        ("Game,Moves\n32001,87\n32002,\n32003,112", "line 2 .* table without a heading"),
        ("Deal,Game number\n1,32001\n2,32002", "line 2 .* table without a heading"),
        ("Game,Moves\n32001,\n,87", "line 2 .* table without a heading"),
        ("Game,Nodes\n32001,40000", "line 2 .* table without a heading"),
        ("note,seed,mean\nx,32001,3\nTotal,1330584,15.5", "line 3: the row 'Total'"),
        ("note,seed\n# old,32001\nx,32002", "line 2: the row '# old'"),
        ('seed,note\n5,"open\n6,x', "line 3 is not CSV"),
        ("seed,seed\n5,6", "two columns"),
        ('{"seed": 5}\n\n{"seed": 5.5}', "line 3: bad seed"),
        ('{"seed": 5}\n{"seed": 6', "line 2 is not valid JSON"),
        ('{"lines": [5]}', "line 1 is not JSON with"),
        ("1..6000000\n7000001..13000000", "line 2: .* too long"),
        ("seed,nodes\n32,000,57", "line 2 does not have the 2 columns"),
        ("seed\n3.75001E+19", "line 2: .* spreadsheet has rounded"),
        ("5\n#VALUE!\n9", "line 2: bad seed"),
        ("seed,nodes\n#N/A,5\n9,5", "line 2: bad seed"),
        ("32000..3200x\n9", "line 1: bad seed"),
        ("Lost: 5\n9", "line 1: .* neither seeds nor a title"),
        ("line,verdict\n1,winnable", "not seeds"),
        ("5\n9\n5", "seed 5 is given twice"),
        ("1..99999999999", "too long"),
        ("seed\n", "no deals"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"seeds: .*{cause}"):
        read(tmp_path, text)


@pytest.mark.parametrize("separator", [",", " "])
def test_a_long_line_is_read(tmp_path, separator):
    seeds = [*range(1, 2000), *range(10**19, 10**19 + 60_000)]
    assert read(tmp_path, separator.join(map(str, seeds))) == seeds
    assert read(tmp_path, json.dumps({"seeds": seeds})) == seeds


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
