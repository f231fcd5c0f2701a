"""No command's output replaces an input, or a file of another kind."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import lafayette

FILES = {
    "positions.jsonl": json.dumps(lafayette.deal(32000).to_dict()),
    "layout.txt": str(lafayette.deal(32000)),
    "moves.txt": "draw\n",
    "moves.json": '["draw"]',
    "game.json": '{"kind": "saved game", "format": 1, "seed": "1", "moves": []}',
    "bot.py": "def play(view): pass",
    "seeds.csv": "seed,verdict\n5,winnable\n",
}
LINKS = {"link.csv": "bot.py", "link.html": "game.json"}
WRITERS = [
    "solve 32000 --html",
    "solve 32000 --certificate",
    "analyze 32000 --html",
    "autoplay 32000 --html",
    "autoplay --seeds-from seeds.csv --player greedy --out",
    "export run --out",
    "export run --certificates",
    "report run --out",
]


@pytest.mark.parametrize("writer", WRITERS)
def test_every_file_that_must_stay_is_refused(command, writer):
    for name, text in FILES.items():
        Path(name).write_text(text)
    for name, target in LINKS.items():
        Path(name).symlink_to(target)
    command("batch", "--seeds-from", "seeds.csv", "--out", "run")
    for name in [*FILES, *LINKS, "run/summary.json", "run/part-000000.parquet"]:
        before = Path(name).read_bytes()
        with pytest.raises(lafayette.InputError, match=f"cannot write {name}"):
            command(*writer.split(), name)
        assert Path(name).read_bytes() == before


OUTPUTS = [
    *(f"{writer} out" for writer in WRITERS),
    *(f"report run --out out.{ending}" for ending in ("pdf", "svg", "png")),
    *(f"export run --with-rules --out out.{ending}" for ending in ("csv", "jsonl", "parquet")),
]


@pytest.mark.parametrize("writer", OUTPUTS)
def test_a_command_replaces_its_own_output_and_any_other_only_by_force(command, writer):
    Path("seeds.csv").write_text(FILES["seeds.csv"])
    lafayette.batch([32000], "run")
    path = Path(writer.split()[-1])
    path.write_text("name,amount\nrent,900\n")
    with pytest.raises(lafayette.InputError, match="--force"):
        command(*writer.split())
    assert command(*writer.split(), "--force").exit_code == 0
    assert b"rent,900" not in path.read_bytes()
    assert command(*writer.split()).exit_code == 0


@pytest.mark.parametrize("name", ["seeds.csv", "run/summary.json", "run/part-000000.parquet"])
def test_force_replaces_neither_an_input_nor_a_runs_file(command, name):
    Path("seeds.csv").write_text(FILES["seeds.csv"])
    command("batch", "--seeds-from", "seeds.csv", "--out", "run")
    with pytest.raises(lafayette.InputError, match=r"an input|belongs to the run"):
        command("export", "run", "--force", "--out", name)


def test_standard_output_by_name_keeps_what_its_file_held(tmp_path):
    run, log = lafayette.batch([32000], tmp_path / "run"), tmp_path / "log.csv"
    log.write_text("old\n")
    with log.open("a") as file:
        arguments = [sys.executable, "-m", "lafayette", "export", run, "--out", "/dev/stdout"]
        subprocess.run(arguments, stdout=file, check=True)
    assert log.read_text().startswith("old\nseed,verdict,")
