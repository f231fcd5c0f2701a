"""No command's output replaces an input, or a file of another kind."""

import json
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


@pytest.mark.parametrize("writer", WRITERS[:2] + WRITERS[5:7])
def test_a_command_replaces_its_own_output_whatever_its_name(command, writer):
    lafayette.batch([32000], "run")
    assert [command(*writer.split(), "out").exit_code for _ in range(2)] == [0, 0]
