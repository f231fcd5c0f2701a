"""Whatever the file holds, the answer is a verdict or a short refusal."""

import copy
import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import tracemalloc
import zlib
from pathlib import Path

import pytest

from lafayette import checker

STORED = Path(__file__).parent / "format-1"
WIN, LOSS = (json.loads((STORED / f"{name}.json").read_bytes()) for name in ("win", "loss"))
TEXT = json.dumps(LOSS).encode()
JUNK = [
    None,
    True,
    -1,
    0,
    1,
    1.0,
    2**70,
    float("nan"),
    "",
    "7H",
    "7H 7H",
    "7h",
    "x" * 999,
    "\ud800",
]
JUNK += [[], {}, [[]], [None], ["7H"], {"C": []}, {"x" * 999: 0}]


def run(capsys, *arguments):
    status = checker.main(list(map(str, arguments)))
    return status, *capsys.readouterr()


def saved(folder, content):
    (folder / "file").write_bytes(content)
    return folder / "file"


@pytest.mark.parametrize("path", sorted(STORED.glob("*.json*")), ids=lambda path: path.name)
def test_stored_certificates_still_pass(path):
    for certificate in data if isinstance(data := checker.read(path), list) else [data]:
        assert checker.check(certificate) == certificate["verdict"]


@pytest.mark.parametrize("name", ["set-aside-draw-1", "set-aside-last-pass"])
def test_these_stored_certificates_need_cards_set_aside(name, monkeypatch):
    monkeypatch.setattr(checker, "set_aside", lambda deal, sketch, cards: sketch)
    with pytest.raises(ValueError, match="does not cover"):
        checker.check(checker.read(STORED / f"{name}.json.gz"))


def digest(sketches):
    return zlib.crc32(json.dumps(sketches).encode())


@pytest.mark.parametrize("name", ["successors.gz", "successors-new-rules.gz"])
def test_the_successors_of_format_1_never_change(name):
    """Stored hints go by their number and order, and stored covers by all that they say."""
    for position, state, expected in checker.read(STORED / name):
        rules, piles, redeals, base = checker.read_position(position)
        deal, sketch = checker.opening(rules, piles, redeals)[0], checker.read_state(state, base)[0]
        assert digest(checker.successors(deal, sketch)) == expected, (position, state)


def test_the_checker_works_copied_out_alone(tmp_path):
    shutil.copy(checker.__file__, tmp_path)

    def alone(content):
        command = [sys.executable, "-I", "-S", "checker.py", saved(tmp_path, content)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, (done.stdout + done.stderr).split(":")[0]

    assert alone(gzip.compress(TEXT)) == (0, "proved unwinnable")
    assert alone(json.dumps(WIN).encode()) == (0, "proved winnable")
    assert alone(json.dumps(LOSS | {"states": []}).encode()) == (1, "refused")
    assert alone(TEXT[:-1]) == (2, "refused")


def test_the_checker_stays_short():
    assert len(Path(checker.__file__).read_text(encoding="utf-8").splitlines()) <= 750


def test_it_prints_the_position_that_it_proves(tmp_path, capsys):
    expected = f"proved unwinnable: {json.dumps(LOSS['position'])}\n"
    assert run(capsys, saved(tmp_path, TEXT)) == (0, expected, "")
    wrong = saved(tmp_path, json.dumps(WIN | {"moves": ["redeal"]}).encode())
    assert run(capsys, wrong) == (1, "", "refused: move 1: the pile has too few cards\n")


def test_it_wants_one_file_that_exists(tmp_path, capsys):
    good = saved(tmp_path, TEXT)
    for arguments in ([], [good, good], [tmp_path / "none"], [tmp_path]):
        status, output, errors = run(capsys, *arguments)
        assert (status, output, errors[:9]) == (2, "", "refused: ")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again(tmp_path, encoding):
    text = json.dumps(LOSS, indent=2).replace("\n", "\r\n")
    assert checker.read(saved(tmp_path, text.encode(encoding))) == LOSS


UNREADABLE = {
    "empty": (b"", "Expecting value"),
    "cut short": (TEXT[:-1], "Expecting"),
    "not text": (b"\xff\x80\x81" * 9, "decode"),
    "deep": (b"[" * 10**6, "nested too deeply"),
    "a field twice": (b'{"format": 1, ' + TEXT[1:], "a field twice"),
    "a long number": (b"9" * 10**6, "digits"),
    "gzip cut short": (gzip.compress(TEXT)[:-1], "damaged"),
    "gzip and more": (gzip.compress(TEXT) + b"\0", "damaged"),
    "gzip with a wrong sum": (gzip.compress(TEXT)[:-8] + bytes(8), "incorrect data check"),
    "gzip bomb": (gzip.compress(bytes(2**22)), "limit of 100 times its size"),
    "many values": (b"[{:," * 2**23 + b",", "limit of 33,554,432 values"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file(tmp_path, capsys, name):
    content, cause = UNREADABLE[name]
    status, output, errors = run(capsys, saved(tmp_path, content))
    assert (status, output, cause in errors, len(errors) < 250) == (2, "", True, True)


def peak_memory_of_refusal(path, cause):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=cause):
            checker.read(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_pipe_is_read_though_it_has_no_size():
    reader, writer = os.pipe()
    os.write(writer, b"[1, 2, 3]")
    os.close(writer)
    assert checker.read(f"/dev/fd/{reader}") == [1, 2, 3]
    os.close(reader)


def test_a_huge_file_is_not_read_to_its_end(tmp_path):
    with (tmp_path / "file").open("wb") as file:
        file.truncate(2**33)
    assert peak_memory_of_refusal(tmp_path / "file", "limit of 512 MiB") < 2**20


def test_a_bomb_is_not_unzipped_to_its_end(tmp_path, monkeypatch):
    path = saved(tmp_path, gzip.compress(bytes(2**24), compresslevel=1))
    monkeypatch.setattr(checker, "MAX_BYTES", 2**18)
    assert peak_memory_of_refusal(path, "over the limit") < 2**21


def test_a_file_may_unzip_to_a_mebibyte_and_a_hundred_times_its_size(tmp_path):
    text = json.dumps(random.Random(0).randbytes(5000).hex()).encode()
    assert checker.read(saved(tmp_path, gzip.compress(text.ljust(1_600_000))))
    with pytest.raises(ValueError, match="100 times its size"):
        checker.read(saved(tmp_path, gzip.compress(text.ljust(1_950_000))))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_limits_are_exact(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(checker, "MAX_BYTES", 5000)
    monkeypatch.setattr(checker, "MAX_VALUES", 3)
    assert checker.read(saved(tmp_path, pack(b"[1,2,3]".ljust(5000)))) == [1, 2, 3]
    with pytest.raises(ValueError, match="damaged"):
        checker.read(saved(tmp_path, gzip.compress(b"0".ljust(5000))[:-1]))
    for content in (b"0".ljust(5001), b"0".ljust(9000), b"[1,2,3,4]"):
        with pytest.raises(ValueError, match="over the limit"):
            checker.read(saved(tmp_path, pack(content)))


def test_a_mass_of_rubbish_is_refused_at_its_first_state():
    with pytest.raises(ValueError, match="state 0: it may be won"):
        checker.check(LOSS | {"states": [{}, None]})


def test_damaged_bytes_give_a_refusal_or_the_true_verdict(tmp_path, capsys):
    rng = random.Random(9)
    for whole in [TEXT, gzip.compress(TEXT)] * 100:
        content, place = bytearray(whole), rng.randrange(len(whole))
        content[place : place + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
        status, output, errors = run(capsys, saved(tmp_path, content))
        assert errors.startswith("refused: ") if status else output.startswith("proved unwinnable")


def places(data, path=()):
    """The path to each value, but for the middle of a list."""
    yield path
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(min(1, len(data))):
            yield from places(data[key], (*path, key))


def with_value(data, path, value):
    if not path:
        return value
    changed = copy.copy(data)
    changed[path[0]] = with_value(data[path[0]], path[1:], value)
    return changed


def value_at(data, path):
    return value_at(data[path[0]], path[1:]) if path else data


def spelled_out(certificate):
    rules = {**checker.STANDARD, **checker.SWITCHES, "game": "lafayette"}
    full = with_value(certificate, ["position"], certificate["position"] | {"rules": rules})
    if "states" in full:
        state = dict.fromkeys(["later", "up", "onH"], "") | {"waste": 0, "redeals": 2**62}
        full = with_value(full, ["states", 0], state | full["states"][0])
    return full


@pytest.mark.parametrize("certificate", [WIN, LOSS], ids=["win", "loss"])
def test_a_value_of_another_type_is_refused_anywhere(certificate):
    certificate = spelled_out(certificate)
    assert checker.check(certificate) == certificate["verdict"]
    for path in places(certificate):
        for junk in JUNK:
            try:
                checker.check(with_value(certificate, path, junk))
            except ValueError as fault:
                assert len(str(fault)) < 150
            else:
                may_be_null = path[-1] in ("passes", "meet")
                assert type(junk) is type(value_at(certificate, path)) or may_be_null
                assert junk in (0, 1, "", "7H", [], {}, ["7H"], None, value_at(certificate, path))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"format": 2}, "the certificate: this checker reads format 1"),
        ({"format": 0}, "the certificate: this checker reads format 1"),
        ({"verdict": "unknown"}, "the certificate: its verdict must be"),
        ({"verdict": "winnable"}, "the certificate: it has the unknown field 'st"),
        ({"moves": []}, "the certificate: it has the unknown field 'moves'"),
        ({"position": LOSS["position"] | {"rules": {"deck": 1}}}, "the position: rules has the"),
        ({"position": LOSS["position"] | {"base": "A2"}}, "the position: the base is not a rank"),
        ({"position": {"rules": {"columns": 8}}}, "the position: columns must be from 1 to 7"),
        ({"states": [{"pool": ""}]}, "state 0: a state has the unknown field 'pool'"),
        ({"states": [{"front": "7H 7H"}]}, "state 0: front holds a card twice"),
        ({"states": [{"front": "7HH"}]}, "state 0: front holds something that is not a card"),
        ({"states": [{"front": "1H"}]}, "state 0: front holds something that is not a card"),
        ({"states": [{"front": "7X"}]}, "state 0: front holds something that is not a card"),
        ({"states": [{"waste": -1}]}, "state 0: waste must be from 0"),
        ({"states": [{"redeals": 2**62 + 1}]}, "state 0: redeals must be from 0"),
        ({"start": [-1]}, "the start: a hint must be from 0"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(change, fault):
    with pytest.raises(ValueError, match=f"^{fault}"):
        checker.check(LOSS | change)
