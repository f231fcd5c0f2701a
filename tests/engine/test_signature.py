"""What the search does, as one digest. Only a change that means to alter the search may move it."""

import hashlib

import lafayette
from lafayette import Rules

SIGNATURE = "ecb3b054d9bc7a5d"

SEEDS = range(32000, 33000)
BUDGET = {"max_nodes": 3000, "memory": 16}
SETTINGS = [
    {"rules": Rules()},
    {"rules": Rules(draw=1)},
    {"rules": Rules(draw=5)},
    {"rules": Rules(worry_back=False)},
    {"rules": Rules(transfer=False)},
    {"rules": Rules(whole_columns=True)},
    {"rules": Rules(any_space=True)},
    {"rules": Rules(up_only=True)},
    {"rules": Rules(game="canfield-solvitaire")},
    {"rules": Rules(passes=2)},
    {"rules": Rules(reserve=17, columns=5)},
    {"rules": Rules(build="any-suit")},
    {"rules": Rules(build="same-suit", space_runs=False)},
    {"rules": Rules(meet=8)},
    {"rules": Rules(game="canfield-pysolfc")},
    {"rules": Rules(game="canfield-strict")},
    {"rules": Rules(game="superior-canfield")},
    {"rules": Rules(game="storehouse")},
    {"rules": Rules(game="chameleon")},
    {"plain": True},
]


def test_verdicts_methods_and_nodes_are_those_of_the_signature(tmp_path):
    digest = hashlib.sha256()
    for number, settings in enumerate(SETTINGS):
        rows = lafayette.batch(SEEDS, tmp_path / str(number), **settings, **BUDGET).to_pandas()
        digest.update(repr(rows[["verdict", "method", "nodes"]].to_numpy().tolist()).encode())
    assert digest.hexdigest()[:16] == SIGNATURE
