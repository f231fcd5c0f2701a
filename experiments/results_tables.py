"""The tables and figures of the results, as Markdown. Each is made from one file of data/."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import lafayette
from common import Record

SUMMARY = "lafayette-standard/summary.json"
CURVES = ("passes", "draw", "reserve", "columns")
RANKS = ("A", *map(str, range(2, 11)), "J", "Q", "K")
VERDICTS = {"winnable": "Won", "unwinnable": "Lost", "unknown": "Undecided"}
CHOICES = {
    "both": "Both keep the win",
    "only_up": "Only up",
    "only_down": "Only down",
    "neither": "Neither",
    "undecided": "Undecided",
}


class Table(NamedTuple):
    source: str
    write: Callable[[Record], str]


def headline(stats: Record) -> str:
    won, lost, undecided = _counts(stats)
    left = {0: "none is", 1: "1 is"}.get(undecided, f"{undecided:,} are")
    checked = (stats["checked"], stats.get("certified")) == (won, lost)
    return (
        f"**{_rate(stats)} %** of standard Lafayette deals can be won by a player who knows where "
        f"every card is\n(95 % interval {_ends(stats)} %). Of {stats['deals']:,} deals, {won:,} "
        f"are won, {lost:,} are proved lost and {left} undecided."
    ) + "\nEvery win was replayed, and the checker accepted a certificate of every loss." * checked


def headline_run(stats: Record) -> str:
    budgets = ", ".join(f"{b['max_nodes']:,} for {b['deals']:,}" for b in stats["budgets"])
    facts = [
        ("Seeds", stats["seeds"]),
        ("Wins replayed in the plain rules", stats["checked"]),
        ("Losses whose certificate the checker accepted", stats.get("certified", 0)),
        ("Last budget in nodes, with its deals", budgets),
        ("Policy", stats["search"]["policy"]),
        ("Release", stats["version"]),
    ]
    methods = [stats["methods"][verdict] for verdict in VERDICTS]
    names = dict.fromkeys(name for counts in methods for name in counts)
    rows = [(f"`{name}`", *(counts.get(name, 0) for counts in methods)) for name in names]
    return _table(("The run", ""), facts) + "\n\n" + _table(("Method", *VERDICTS.values()), rows)


def canfield(calibration: Record) -> str:
    ours = calibration["estimate"]
    estimates = {"Ours": ours, "Reported, unconfirmed": calibration["reported"]}
    return _table(
        ("Canfield", "Deals", *VERDICTS.values(), "Win rate, %"),
        [(name, s["deals"], *_counts(s), _estimate(s)) for name, s in estimates.items()],
        f"Seeds {ours['seeds']}, with {ours['search']['max_nodes']:,} nodes each. "
        f"The intervals {'overlap' if calibration['overlap'] else 'do not overlap'}. "
        f"{_checked(ours)}",
    )


def solvitaire(calibration: Record) -> str:
    compared = calibration["solvitaire"]
    return _table(
        ("Solvitaire", *(f"{word} here" for word in VERDICTS.values())),
        [(word, *_counts(compared["theirs_by_ours"][key])) for key, word in VERDICTS.items()],
        f"Opposite verdicts: {len(compared['differing']):,} in {compared['deals']:,} deals.",
    )


def variants(sweep: Record) -> str:
    return _paired(sweep, "Variant", {variant_name(cell): cell for cell in sweep["cells"]})


def variant_name(cell: Record) -> str:
    return str(cell["rules"]).removeprefix("Lafayette with ").removesuffix(" Lafayette")


def readings(sweep: Record) -> str:
    cells = {variant_name(cell): cell for cell in sweep["cells"]}

    def effect(name: str) -> str:
        if (cell := cells.get(name)) is None:
            return "is not measured"
        return (
            f"moves the rate by {_change(cell)} points. Of {cell['deals']:,} deals, it is proved "
            f"to lose {cell['given_up']:,} that the standard game wins, and leaves "
            f"{cell['unknown']:,} undecided"
        )

    return "\n".join(f"- `--{name}` {effect(name)}." for name in ("no-space-runs", "no-transfer"))


def against_one_rule(sweep: Record) -> str:
    (rule,) = sweep["cells"][0]["settings"]
    return _paired(sweep, rule.capitalize(), by_value(sweep))


def by_value(sweep: Record) -> dict[str, Record]:
    """The cells of one varied rule, in the order of their values."""
    cells = {value: cell for cell in sweep["cells"] for value in cell["settings"].values()}
    values = sorted(cells, key=lambda value: math.inf if value is None else value)
    return {"unlimited" if value is None else str(value): cells[value] for value in values}


def path(sweep: Record) -> str:
    return _paired(sweep, "Step", {cell["step"]: cell for cell in sweep["cells"]})


def _fewer_deals(cells: dict[str, Record]) -> str:
    most = max(cell["deals"] for cell in cells.values())
    fewer = {name: cell["deals"] for name, cell in cells.items() if cell["deals"] < most}
    return "".join(f"{name} has only the first {deals:,}. " for name, deals in fewer.items())


def _paired(sweep: Record, title: str, cells: dict[str, Record]) -> str:
    rows = []
    for name, cell in cells.items():
        first = cell is sweep["cells"][0]
        change = ("", "", "") if first else (_change(cell), cell["gained"], cell["given_up"])
        rows.append((name, cell["unknown"], _estimate(cell), *change))
    budgets = sorted({cell["max_nodes"] for cell in cells.values()})
    nodes = " to ".join(dict.fromkeys(f"{budget:,}" for budget in (budgets[0], budgets[-1])))
    return _table(
        (title, "Undecided", "Win rate, %", "Change, points", "Gained", "Given up"),
        rows,
        f"Seeds {sweep['seeds']}, with {nodes} nodes a deal, by release {sweep['version']}. "
        f"{_fewer_deals(cells)}{_checked(*cells.values())}",
    )


def policy_effort(policies: Record) -> str:
    baseline, rows = policies["effort"][policies["default"]]["cpu_seconds"], []
    for name, effort in policies["effort"].items():
        label = f"`{name}`" + " (default)" * (name == policies["default"])
        first_try = _share(effort["first_try"], sum(_counts(effort)))
        nodes = (round(effort[f"{figure}_nodes"]) for figure in ("median", "p90", "mean"))
        cpu = f"{effort['cpu_seconds'] / baseline:.2f}"
        rows.append((label, first_try, *nodes, effort["unknown"], cpu))
    nodes_header = ("Nodes to a win: median", "90th percentile", "mean")
    return _table(
        ("Policy", "Won at the first try", *nodes_header, "Undecided", "CPU, default = 1"),
        rows,
        f"Seeds {policies['effort_seeds']}, with {policies['max_nodes']:,} nodes each.",
    )


def up_or_down(policies: Record) -> str:
    stages = policies["choices"]
    total: Record = {name: sum(stage[name] for stage in stages) for name in CHOICES}
    total["cards_home"] = "All"
    rows = []
    for stage in (*stages, total):
        positions = sum(stage[name] for name in CHOICES)
        one_way = _share(stage["only_up"] + stage["only_down"], positions)
        rows.append((stage["cards_home"], positions, *(stage[name] for name in CHOICES), one_way))
    header = ("Cards home", "Positions", *CHOICES.values(), "Only one way")
    return _table(header, rows, f"Seeds {policies['choice_seeds']}.")


def meetings(policies: Record) -> str:
    rows = [
        (suit, *(f"{100 * count / sum(counts):.1f}" for count in counts))
        for suit, counts in zip(
            "♣♦♥♠", policies["meetings"][policies["default"]].values(), strict=True
        )
    ]
    note = f"Percent of the wins of `{policies['default']}`, seeds {policies['meeting_seeds']}."
    return _table(("Last card home", *RANKS), rows, note)


def loss_features(model: Record) -> str:
    figures = ("mean_won", "mean_lost", "odds_ratio")
    rows = [
        (f"`{f['name']}`", f["riskier"], f"{f['auc']:.3f}", *(f"{f[key]:.2f}" for key in figures))
        for f in model["features"]
    ]
    training, held_out = model["training"], model["held_out"]
    riskiest = _share(model["risk_groups"][-1]["lost"], held_out["lost"])
    return _table(
        ("Feature", "Riskier with", "AUC alone", "Mean if won", "Mean if lost", "Odds ratio"),
        rows,
        f"Fitted on seeds {training['seeds']}, and scored on {held_out['seeds']}, of which "
        f"{held_out['lost']:,} are lost and {held_out['undecided']:,} undecided. All features "
        f"together have an AUC of {model['auc']:.3f}, and the riskiest tenth of the deals holds "
        f"{riskiest} of the losses.",
    )


def fair_play(played: Record) -> str:
    rows = [
        (f"`{name}`", p["games"], p["wins"], _played(p), f"{p['cpu_seconds_a_game']:.3f}")
        for name, p in played["players"].items()
    ]
    solved = played["thoughtful"]
    rows.append(("Knowing every card", solved["deals"], solved["winnable"], _estimate(solved), ""))
    header = ("Player", "Games", "Wins", "Win rate, %", "CPU seconds a game")
    return _table(header, rows, f"Seeds {played['seeds']}, {lafayette.Rules(**played['rules'])}.")


def _counts(stats: Record) -> list[int]:
    return [stats[verdict] for verdict in VERDICTS]


def _checked(*runs: Record) -> str:
    wins, replayed, losses, certified = (
        sum(run.get(name, 0) for run in runs)
        for name in ("winnable", "checked", "unwinnable", "certified")
    )
    if (replayed, certified) == (wins, losses):
        return "Every win was replayed, and every loss certified."
    return (
        f"Wins replayed: {replayed:,} of {wins:,}. Losses certified: {certified:,} of {losses:,}."
    )


def _estimate(stats: Record) -> str:
    return f"{_rate(stats)} ({_ends(stats)})"


def _played(player: Record) -> str:
    return _estimate(player | {"winnable": player["wins"], "deals": player["games"]})


def _change(cell: Record) -> str:
    interval = {"low": cell["difference_low"], "high": cell["difference_high"]}
    return f"{_percent(cell['difference'], interval, '+')} ({_ends(interval, '+')})"


def _rate(stats: Record) -> str:
    return _percent(stats["winnable"] / stats["deals"], stats)


def _ends(interval: Record, sign: str = "") -> str:
    """Rounded outward."""
    steps = 100 * 10 ** _decimals(interval)
    low, high = (Fraction(interval[end]) * steps for end in ("low", "high"))
    ends = math.floor(low), math.ceil(high)
    return " to ".join(_percent(end / steps, interval, sign) for end in ends)


def _percent(share: float, interval: Record, sign: str = "") -> str:
    return f"{100 * share:{sign}z.{_decimals(interval)}f}".replace("-", "−")


def _decimals(interval: Record) -> int:
    """As in `stats`: as many as give the interval's width two digits."""
    return max(math.ceil(-1 - math.log10(interval["high"] - interval["low"])), 0)


def _share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f} %" if whole else ""


def _table(header: Sequence[str], rows: Iterable[Sequence[object]], note: str = "") -> str:
    def line(cells: Sequence[object]) -> str:
        return f"| {' | '.join(f'{c:,}' if isinstance(c, int) else str(c) for c in cells)} |"

    lines = map(line, [header, ["---", *["---:"] * (len(header) - 1)], *rows])
    return "\n".join([*lines, "", note]).strip()


TABLES = {
    "headline": Table(SUMMARY, headline),
    "headline-run": Table(SUMMARY, headline_run),
    "canfield": Table("calibration.json", canfield),
    "solvitaire": Table("calibration.json", solvitaire),
    "variants": Table("rule-values/variants.json", variants),
    "readings": Table("rule-values/variants.json", readings),
    **{name: Table(f"rule-values/{name}.json", against_one_rule) for name in (*CURVES, "builds")},
    "path": Table("rule-values/path.json", path),
    "policy-effort": Table("policies.json", policy_effort),
    "up-or-down": Table("policies.json", up_or_down),
    "meetings": Table("policies.json", meetings),
    "loss-features": Table("loss-features.json", loss_features),
    "fair-play": Table("fair-play.json", fair_play),
}
