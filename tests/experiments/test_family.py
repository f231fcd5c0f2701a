import json
from statistics import mean

import pytest

import lafayette

pytestmark = pytest.mark.slow


def written(folder):
    return json.loads((folder / "data/family.json").read_text())


def test_jobs_have_their_own_sizes_and_add_up_in_one_file(quick, tmp_path):
    assert quick("family", "acme:30:900").returncode == 0
    assert quick("family", "storehouse", "score:3").returncode == 0
    games, score = written(tmp_path)["games"], written(tmp_path)["score"]
    sizes = {name: (game["seeds"], game["max_nodes"]) for name, game in games.items()}
    assert sizes == {"storehouse": ("32000..32009", 5000), "acme": ("32000..32029", 900)}
    rules = lafayette.Rules(game="casino-canfield")
    rows = lafayette.find(range(32000, 32003), show=["most_home"], rules=rules, max_nodes=5000)
    assert score["low"] < score["mean"] == pytest.approx(mean(rows.most_home))


def test_a_time_limit_counts_an_unbroken_prefix_and_a_repeat_goes_on(quick, tmp_path):
    counted = []
    for _ in range(2):
        assert quick("family", "acme:100000000", "--seconds", 1).returncode == 0
        game = written(tmp_path)["games"]["acme"]
        assert game["seeds"] == f"32000..{31999 + game['deals']}"
        assert game["winnable"] + game["unwinnable"] + game["unknown"] == game["deals"]
        counted.append(game["deals"])
    assert counted[0] < counted[1]


@pytest.mark.parametrize("job", ["canfield", "acme:none", "acme:1:0"])
def test_a_wrong_job_is_refused_before_any_work(quick, tmp_path, job):
    assert (quick("family", "acme", job).returncode, list(tmp_path.iterdir())) == (2, [])
