"""The tables and plots of docs/results.md and the README, in the order of the page.

To add one, write a function under `@block`, and mark its place in the page. It is given one file
of data/, and returns Markdown or a `lafayette.Plot`. The release that made the data is added.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import pandas as pd
from matplotlib.axes import Axes
from tabulate import tabulate

import lafayette
from common import Record
from lafayette import Estimate, Plot

SUMMARY = "lafayette-standard/summary.json"
VERDICTS = {"winnable": "Winnable", "unwinnable": "Unwinnable", "unknown": "Undecided"}

Writer = TypeVar("Writer", bound=Callable[[Record], str | Plot])


class Block(NamedTuple):
    source: str
    write: Callable[[Record], str | Plot]


BLOCKS: dict[str, Block] = {}


def block(name: str, source: str) -> Callable[[Writer], Writer]:
    """Fill the block `name` from data/`source`. The record's `folder` is that file's."""

    def register(write: Writer) -> Writer:
        BLOCKS[name] = Block(source, write)
        return write

    return register


def table(header: Sequence[str], rows: Iterable[Sequence[object]], note: str = "") -> str:
    """A Markdown table with a note below it. A cell may be a count or an `Estimate`."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    sides = ["left", *["right"] * (len(header) - 1)]
    grid = tabulate(cells, header, "pipe", disable_numparse=True, colalign=sides)
    return f"{grid}\n\n{note}".strip()


def counts(stats: Record) -> list[int]:
    return [stats[verdict] for verdict in VERDICTS]


def share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f} %" if whole else ""


def checked(*runs: Record) -> str:
    wins, replayed, losses, certified = (
        sum(run.get(name, 0) for run in runs)
        for name in ("winnable", "checked", "unwinnable", "certified")
    )
    if (replayed, certified) == (wins, losses):
        return "Every win was replayed, and every loss certified."
    return (
        f"Wins replayed: {replayed:,} of {wins:,}. Losses certified: {certified:,} of {losses:,}."
    )


# The win rate


@block("headline", SUMMARY)
def headline(stats: Record) -> str:
    rate, (won, lost, undecided) = Estimate.of_rate(stats), counts(stats)
    left = {0: "none is", 1: "1 is"}.get(undecided, f"{undecided:,} are")
    return (
        f"**{rate.lead('%')}** of standard Lafayette deals can be won by a player who knows where "
        f"every card is\n(95 % interval {rate.detail('%')}). Of {stats['deals']:,} deals, {won:,} "
        f"are winnable, {lost:,} are unwinnable and {left} undecided.\n{checked(stats)}"
    )


@block("estimate-plot", SUMMARY)
def narrowing(stats: Record) -> Plot:
    history = [[wins, int(deals) - wins, 0] for deals, wins in stats["progress"].items()]
    return Plot.narrowing("The win rate as deals are added", history)


@block("headline-run", SUMMARY)
def headline_run(stats: Record) -> str:
    methods = [stats["methods"][verdict] for verdict in VERDICTS]
    names = dict.fromkeys(name for deals in methods for name in deals)
    hardest = pd.read_csv(stats["folder"] / "hardest.csv").iloc[0]
    return table(
        ("Decided by", *VERDICTS.values()),
        [(f"`{name}`", *(deals.get(name, 0) for deals in methods)) for name in names],
        f"Seeds {stats['seeds']}, with the policy `{stats['search']['policy']}`. The hardest deal, "
        f"{hardest.seed}, took {hardest.nodes:,} nodes.",
    )


# Calibration


@block("canfield", "calibration.json")
def canfield(calibration: Record) -> str:
    ours = calibration["estimate"]
    estimates = {"Ours": ours, "Reported, unconfirmed": calibration["reported"]}
    return table(
        ("Canfield", "Deals", *VERDICTS.values(), "Win rate, %"),
        [(name, s["deals"], *counts(s), Estimate.of_rate(s)) for name, s in estimates.items()],
        f"Seeds {ours['seeds']}, with {ours['search']['max_nodes']:,} nodes each. "
        f"The intervals {'overlap' if calibration['overlap'] else 'do not overlap'}. "
        f"{checked(ours)}",
    )


@block("solvitaire", "calibration.json")
def solvitaire(calibration: Record) -> str:
    compared = calibration["solvitaire"]
    return table(
        ("Solvitaire", *(f"{word} here" for word in VERDICTS.values())),
        [(word, *counts(compared["theirs_by_ours"][key])) for key, word in VERDICTS.items()],
        f"Opposite verdicts: {len(compared['differing']):,} in {compared['deals']:,} deals.",
    )


# What each rule is worth


@block("variants", "rule-values/variants.json")
def variants(sweep: Record) -> str:
    return paired(sweep, "Variant", _by_variant(sweep))


@block("rules-plot", "rule-values/variants.json")
def variants_plot(sweep: Record) -> Plot:
    baseline, *others = _by_variant(sweep).items()
    rows = {baseline[0]: None, **{name: Estimate.of_difference(cell) for name, cell in others}}
    return Plot.intervals("Each variant minus the standard game", rows)


def _by_variant(sweep: Record) -> dict[str, Record]:
    return {
        cell["rules"].removeprefix("Lafayette with ").removesuffix(" Lafayette"): cell
        for cell in sweep["cells"]
    }


def against_one_rule(sweep: Record) -> str:
    (rule,) = sweep["cells"][0]["settings"]
    cells = {str(value): cell for value, cell in _by_value(sweep).items()}
    return paired(sweep, rule.capitalize(), cells)


def curve(sweep: Record) -> Plot:
    ((rule, standard),) = sweep["cells"][0]["settings"].items()
    points = {value: Estimate.of_rate(cell) for value, cell in _by_value(sweep).items()}
    return Plot.curve(f"The win rate against {rule}", points, rule, standard or "unlimited")


def _by_value(sweep: Record) -> dict[object, Record]:
    """The cells of one varied rule, in the order of their values."""
    cells = {value: cell for cell in sweep["cells"] for value in cell["settings"].values()}
    values = sorted(cells, key=lambda value: math.inf if value is None else value)
    return {"unlimited" if value is None else value: cells[value] for value in values}


for rule in ("passes", "draw", "reserve", "columns"):
    block(rule, f"rule-values/{rule}.json")(against_one_rule)
    block(f"{rule}-plot", f"rule-values/{rule}.json")(curve)
block("builds", "rule-values/builds.json")(against_one_rule)


@block("path", "rule-values/path.json")
def path(sweep: Record) -> str:
    return paired(sweep, "Step", {cell["step"]: cell for cell in sweep["cells"]})


def paired(sweep: Record, title: str, cells: dict[str, Record]) -> str:
    """The table of a sweep's `cells`, by their names. The first of the sweep is the baseline."""
    rows = []
    for name, cell in cells.items():
        change = [Estimate.of_difference(cell), cell["gained"], cell["given_up"]]
        change = ["baseline", "", ""] if cell is sweep["cells"][0] else change
        rows.append((name, Estimate.of_rate(cell), *change, cell["unknown"]))
    budgets = sorted({cell["max_nodes"] for cell in cells.values()})
    nodes = " to ".join(dict.fromkeys(f"{budget:,}" for budget in (budgets[0], budgets[-1])))
    most = max(cell["deals"] for cell in cells.values())
    fewer = (f"{n} has the first {c['deals']:,}. " for n, c in cells.items() if c["deals"] < most)
    return table(
        (title, "Win rate, %", "Difference, points", "Gained", "Given up", "Undecided"),
        rows,
        f"Seeds {sweep['seeds']}, with {nodes} nodes a deal. "
        f"{''.join(fewer)}{checked(*cells.values())}",
    )


# Up or down


@block("heights-plot", "heights/curve.json")
def heights_plot(curve: Record) -> Plot:
    points = {cell["meet"]: Estimate.of_rate(cell) for cell in curve["cells"]}
    points["free"] = Estimate.of_rate(curve["free"])
    return Plot.curve("The win rate against the meeting height", points, "cards going up", "free")


@block("heights", "heights/curve.json")
def heights(curve: Record) -> str:
    header = ("Cards up", *_BOUND, "Against the free game, points")
    rows = [
        (cell["meet"], *_bound(cell), Estimate.of_difference(cell["against_free"]))
        for cell in curve["cells"]
    ]
    return table(header, [*rows, ("free", *_bound(curve["free"]), "")], _bound_note(curve))


@block("policies", "heights/policies.json")
def policies(found: Record) -> str:
    (fixed, *others), free = found["cells"], found["free"]
    rows: list[Sequence[object]] = [(f"`{fixed['meet']}`", *_bound(fixed), "baseline", "")]
    for cell in others:
        gain = Estimate.of_difference(cell["against_fixed"])
        gap, closed = gain.value - cell["against_free"]["difference"], "none"
        if gain.low > 0 and gap:
            closed = "{:.0f} ({:.0f} to {:.0f})".format(
                *(100 * points / gap for points in (gain.value, gain.low, gain.high))
            )
        rows.append((f"`{cell['meet']}`", *_bound(cell), gain, closed))
    whole_gap = -100 * fixed["against_free"]["difference"]
    rows.append(("`free`", *_bound(free), f"{whole_gap:+.2f}", "100"))
    header = ("`--meet`", *_BOUND, "Difference, points", "Gap closed, %")
    return table(header, rows, _bound_note(found))


_BOUND = ("Deals", "Undecided", "Win rate, %")


def _bound(cell: Record) -> list[object]:
    return [cell["deals"], cell["unknown"], Estimate.of_rate(cell)]


def _bound_note(found: Record) -> str:
    usual, others = found["free"]["max_nodes"], dict[int, list[str]]()
    for cell in found["cells"]:
        if cell["max_nodes"] != usual:
            others.setdefault(cell["max_nodes"], []).append(str(cell["meet"]))
    exceptions = "".join(f"; {nodes:,} for {', '.join(meets)}" for nodes, meets in others.items())
    return (
        f"Seeds from {found['first_seed']} on, with {usual:,} nodes a deal{exceptions}. "
        f"{checked(found['free'], *found['cells'])}"
    )


@block("burying", "heights/burying.json")
def burying(found: Record) -> str:
    def thrown_away(verdicts: Record) -> Estimate:
        won, lost, undecided = (verdicts.get(verdict, 0) for verdict in VERDICTS)
        deals = won + lost + undecided
        ends = lafayette.interval(lost, won, undecided) if deals else (0, 1)
        return Estimate(lost / max(deals, 1), *ends)

    ways = {None: "either way", 13: "both up", 7: "low up, high down"}
    rows = [
        (
            f"`{row['meet'] or 'free'}`: {ways[row['meet']]}",
            sum(row["low"].values()),
            *(thrown_away(row[build]) for build in ("low", "high")),
        )
        for row in found["rows"]
    ]
    header = ("`--meet`", "Winnable deals", "Lost by a low card, %", "Lost by a high card, %")
    note = f"Seeds {found['seeds']} that offer both, with {found['max_nodes']:,} nodes each."
    return table(header, rows, f"{note} An interval allows for undecided deals going either way.")


# What predicts a loss

BEST_FEATURES = 10


@block("loss-features", "loss-features.json")
def loss_features(model: Record) -> str:
    figures = ("mean_won", "mean_lost", "odds_ratio")
    rows = [
        (f"`{f['name']}`", f["riskier"], f"{f['auc']:.3f}", *(f"{f[key]:.2f}" for key in figures))
        for f in model["features"][:BEST_FEATURES]
    ]
    training, held_out = model["training"], model["held_out"]
    left_out = f", leaving out {held_out['undecided']:,} undecided" * bool(held_out["undecided"])
    means = ("Mean if winnable", "Mean if unwinnable")
    return table(
        ("Feature", "Riskier with", "AUC alone", *means, "Odds ratio"),
        rows,
        f"The best {len(rows)} of {len(model['features'])} features. Fitted on seeds "
        f"{training['seeds']}, and scored on {held_out['seeds']}, of which {held_out['lost']:,} "
        f"are unwinnable{left_out}. All features together have an AUC of {model['auc']:.3f}, and "
        f"the riskiest tenth of the deals holds "
        f"{share(model['risk_groups'][-1]['lost'], held_out['lost'])} of the losses.",
    )


@block("risk-plot", "loss-features.json")
def risk_groups(model: Record) -> Plot:
    def paint(axes: Axes) -> None:
        groups = pd.DataFrame(model["risk_groups"])
        tenths = groups.index + 1
        axes.bar(tenths, 100 * groups.lost / groups.deals, label="observed")
        axes.plot(tenths, 100 * groups.predicted, "o", color="C1", label="predicted")
        axes.set(xticks=tenths, xlabel="tenths of the scored deals, safest first")
        axes.set(ylabel="unwinnable, %")
        axes.legend()

    return Plot("Losses by predicted risk", paint)


# Fair play


def wins_of(wins: int, games: int, unknown: int = 0) -> Estimate:
    return Estimate(wins / games, *lafayette.interval(wins, games - wins - unknown, unknown))


def difference(pair: Record) -> Estimate:
    return Estimate(pair["difference"], pair["low"], pair["high"], signed=True)


@block("bracket", "fair-play.json")
def bracket(played: Record) -> str:
    fair, solved = (Estimate.of_rate(played["standard"][side]) for side in ("fair", "thoughtful"))
    return (
        f"With the reserve and the stock face down, the best play wins between "
        f"**{fair.lead('%')}**, as our fair player does\n(95 % interval {fair.detail('%')}), and "
        f"**{solved.lead('%')}**, the winnable share of the same "
        f"{played['standard']['fair']['deals']:,} deals ({solved.detail('%')})."
    )


@block("fair-play", "fair-play.json")
def fair_play(played: Record) -> str:
    games = {"Unlimited": played["standard"], "Three": played["three_passes"]}
    rows = [
        (
            passes,
            game["fair"]["deals"],
            *(Estimate.of_rate(game[side]) for side in ("fair", "thoughtful")),
            game["gap"]["only_a"],
            difference(game["gap"]),
        )
        for passes, game in games.items()
    ]
    cpu = played["cpu"]
    return table(
        ("Passes", "Deals", "Fair player, %", "Winnable, %", "Given up", "Gap, points"),
        rows,
        f"Seeds from {played['standard']['seeds'].partition('..')[0]}. A standard game takes "
        f"{1000 * cpu['seconds']:.0f} ms of CPU, over the first {cpu['games']}.",
    )


@block("fair-losses", "fair-play.json")
def fair_losses(played: Record) -> str:
    lost = {int(size): games for size, games in played["losses"]["by_reserve"].items()}
    groups = {"13": [13], "12": [12], "11": [11], "10": [10], "7 to 9": range(7, 10)}
    groups["Fewer"] = range(7)
    games = [sum(lost.get(size, 0) for size in sizes) for sizes in groups.values()]
    return table(("Cards in the reserve", *groups), [("Wins thrown away", *games)])


@block("upper-bound", "fair-play.json")
def upper_bound(played: Record) -> str:
    forced, deals = played["losses"]["forced"], played["standard"]["fair"]["deals"]
    cost = Estimate(forced["games"] / deals, forced["low"], forced["high"])
    return (
        f"For {forced['examined']} of the wins thrown away by the first plan, every first plan "
        f"could be tried. They account for\n{forced['games']} games that no choice could have "
        f"saved, or {cost} points.\nSo the best play wins **less than the winnable "
        f"share**, by at least the low end of that interval."
    )


@block("tips", "tips.json")
def tips(measured: Record) -> str:
    rows = [
        (f"`{name}`", player["deals"], Estimate.of_rate(player))
        for name, player in measured["players"].items()
    ]
    memory = f"Remembering the stock adds {difference(measured['memory'])} points."
    return table(("Player", "Games", "Win rate, %"), rows, f"{memory} Seeds {measured['seeds']}.")


@block("tip-worth", "tips.json")
def tip_worth(measured: Record) -> str:
    rows = [
        (tip, difference(pair), pair["only_a"], pair["only_b"])
        for tip, pair in measured["worth"].items()
    ]
    return table(("Tip", "Worth, points", "Won only with it", "Won only without"), rows)


@block("grades", "grades.json")
def grades(graded: Record) -> str:
    rows = [
        (
            grade,
            each["deals"],
            wins_of(each["winnable"], each["deals"], each["unknown"]),
            wins_of(each["fair"], each["deals"]),
            wins_of(each["fair"], each["winnable"]) if each["winnable"] else "",
        )
        for grade, each in graded["grades"].items()
    ]
    hardest = graded["most_nodes"]
    return table(
        ("Grade", "Deals", "Winnable, %", "Fair player, %", "Of the winnable, %"),
        rows,
        f"Of the {hardest['deals']} winnable deals that took the solver most nodes, the fair "
        f"player won {hardest['fair']}, and {hardest['easy']} are graded easy. "
        f"Seeds {graded['seeds']}.",
    )
