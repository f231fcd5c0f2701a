import pytest

from planting import plant

SOURCE = """
def lowest(cards, wanted):
    if not cards & wanted:
        return None
    return (
        cards & -cards  # A comment.
    )
"""


def planted(tmp_path, source, sound, faulty):
    (tmp_path / "moved.py").write_text(source)
    plant(tmp_path, sound, faulty)
    return (tmp_path / "moved.py").read_text()


def test_a_fault_survives_a_rename_and_a_new_layout(tmp_path):
    after = planted(
        tmp_path, SOURCE.replace("cards", "hand"), "cards & -cards", "cards & cards - 1"
    )
    assert after.endswith("return hand & hand - 1")


def test_statements_can_be_replaced(tmp_path):
    after = planted(tmp_path, SOURCE, "if not cards & mask: return None", "print(mask)")
    assert after.splitlines()[1:] == ["    print(wanted)", "    return cards & -cards"]


@pytest.mark.parametrize("source", ["a | b", "a & b, c & d"])
def test_code_that_is_gone_or_ambiguous_is_an_error(tmp_path, source):
    with pytest.raises(AssertionError, match="places match"):
        planted(tmp_path, source, "x & y", "x")
