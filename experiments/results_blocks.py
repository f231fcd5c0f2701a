"""The tables and plots of the manual that are made from data/, in the order of docs/results.md.

To add one, write a function under `@block`, and mark its place in a page. It is given one file of
data/, and returns Markdown or a `lafayette.Plot`. The release that made the data is added.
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
    """Return a Markdown table with a note below it. An `Undecided` column of zeros is left out."""
    columns = [
        [f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in column]
        for column in zip(header, *rows, strict=True)
        if column[0] != "Undecided" or any(column[1:])
    ]
    titles, *cells = zip(*columns, strict=True)
    sides = ["left", *["right"] * (len(titles) - 1)]
    grid = tabulate(cells, titles, "pipe", disable_numparse=True, colalign=sides)
    return f"{grid}\n\n{note}".strip()


def counts(stats: Record) -> list[int]:
    return [stats[verdict] for verdict in VERDICTS]


def share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f} %" if whole else ""


def unchecked(*runs: Record) -> str:
    """Return a sentence on the verdicts that were not checked, or nothing if there are none."""
    verdicts = sum(run["winnable"] + run["unwinnable"] for run in runs)
    checked = sum(run.get("checked", 0) + run.get("certified", 0) for run in runs)
    return "" if checked == verdicts else f"{verdicts - checked:,} verdicts were not checked."


# The win rate


@block("headline", SUMMARY)
def headline(stats: Record) -> str:
    rate, (won, _, undecided) = Estimate.of_rate(stats), counts(stats)
    left = {0: "none is", 1: "1 is"}.get(undecided, f"{undecided:,} are")
    audited = stats.get("plain_audit", {}).get("deals", 0)
    return (
        f"**{rate.lead('%')}** of standard Lafayette deals can be won by a player who knows where "
        f"every card is\n(95 % interval {rate.detail('%')}). Of {stats['deals']:,} deals, {won:,} "
        f"are winnable and {left} undecided.\n"
        f"{unchecked(stats) or 'Every verdict passed the compiled checker.'} "
        f"{f'The first {audited:,}' if audited else 'None'} also had the plain audit."
    )


@block("estimate-plot", SUMMARY)
def narrowing(stats: Record) -> Plot:
    history = [[wins, int(deals) - wins, 0] for deals, wins in stats["progress"].items()]
    return Plot.narrowing("The win rate as deals are added", history)


@block("headline-run", SUMMARY)
def headline_run(stats: Record) -> str:
    hardest = pd.read_csv(stats["folder"] / "hardest.csv").iloc[0]
    return (
        f"The seeds are {stats['seeds']}, solved by release {stats['version']}. The hardest, "
        f"{hardest.seed}, took {hardest.nodes:,} nodes."
    )


# The Canfield family


@block("family", "family.json")
def family(measured: Record) -> str:
    rows = [
        (f"`{name}`", game["seeds"], game["unknown"], Estimate.of_rate(game))
        for name, game in measured["games"].items()
    ]
    budgets = [game["max_nodes"] for game in measured["games"].values()]
    return table(("Game", "Seeds", "Undecided", "Win rate, %"), rows, _budget(budgets))


@block("score", "family.json")
def score(measured: Record) -> str:
    best = measured.get("score")
    if not best:
        return "Not measured: `data/family.json` has no score."
    return (
        f"In `{best['game']}`, the best line found brings home {best['mean']:.2f} cards on average "
        f"({best['low']:.2f} to {best['high']:.2f}),\non seeds {best['seeds']}. A complete search "
        f"proved {best['proved']:,} of these {best['deals']:,} scores."
    )


def _budget(budgets: Sequence[int]) -> str:
    least, most = min(budgets), max(budgets)
    nodes = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    return f"Each deal had {nodes} nodes."


@block("solvitaire", "calibration.json")
def solvitaire(calibration: Record) -> str:
    compared, reported = calibration["solvitaire"], Estimate.of_rate(calibration["reported"])
    return (
        f"On {compared['deals']:,} deals of `canfield-solvitaire`, {len(compared['differing']):,} "
        f"of our verdicts contradict Solvitaire's. Its reported rate\nis {reported.lead('%')} "
        f"({reported.detail('%')}), and the "
        f"interval of our calibration run {'overlaps' if calibration['overlap'] else 'misses'} "
        f"that."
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
    rows = [
        (str(value), Estimate.of_rate(cell), cell["unknown"])
        for value, cell in _by_value(sweep).items()
    ]
    return table((f"`--{rule}`", "Win rate, %", "Undecided"), rows, _sweep_note(sweep))


@block("draw-plot", "rule-values/draw.json")
def curve(sweep: Record) -> Plot:
    ((rule, standard),) = sweep["cells"][0]["settings"].items()
    points = {value: Estimate.of_rate(cell) for value, cell in _by_value(sweep).items()}
    return Plot.curve(f"The win rate against {rule}", points, rule, standard or "unlimited")


def _by_value(sweep: Record) -> dict[object, Record]:
    """The cells of one varied rule, in the order of their values."""
    cells = {value: cell for cell in sweep["cells"] for value in cell["settings"].values()}
    values = sorted(cells, key=lambda value: math.inf if value is None else value)
    return {"unlimited" if value is None else value: cells[value] for value in values}


for rule in ("passes", "reserve", "columns", "builds"):
    block(rule, f"rule-values/{rule}.json")(against_one_rule)


@block("path", "rule-values/path.json")
def path(sweep: Record) -> str:
    return paired(sweep, "Step", {cell["step"]: cell for cell in sweep["cells"]})


def paired(sweep: Record, title: str, cells: dict[str, Record]) -> str:
    """Return the table of a sweep's `cells`, by their names. The sweep's first is the baseline."""
    rows = []
    for name, cell in cells.items():
        change = "baseline" if cell is sweep["cells"][0] else Estimate.of_difference(cell)
        rows.append((name, Estimate.of_rate(cell), change, cell["unknown"]))
    most = max(cell["deals"] for cell in cells.values())
    fewer = (f" {n} has the first {c['deals']:,}." for n, c in cells.items() if c["deals"] < most)
    header = (title, "Win rate, %", "Difference, points", "Undecided")
    return table(header, rows, _sweep_note(sweep) + "".join(fewer))


def _sweep_note(sweep: Record) -> str:
    budget = _budget([cell["max_nodes"] for cell in sweep["cells"]])
    return f"Seeds {sweep['seeds']}. {budget} {unchecked(*sweep['cells'])}".strip()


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
    fixed, *others = found["cells"]
    rows = [(f"`{fixed['meet']}`", *_bound(fixed), "baseline")]
    for cell in others:
        gain = Estimate.of_difference(cell["against_fixed"])
        rows.append((f"`{cell['meet']}`", *_bound(cell), str(gain)))
    return table(("`--meet`", *_BOUND, "Difference, points"), rows, _bound_note(found))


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
        f"{unchecked(found['free'], *found['cells'])}"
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
    return table(header, rows, note)


# What predicts a loss

BEST_FEATURES = 5


@block("loss-features", "loss-features.json")
def loss_features(model: Record) -> str:
    best = model["features"][:BEST_FEATURES]
    rows = [(f"`{each['name']}`", each["riskier"], f"{each['auc']:.3f}") for each in best]
    training, held_out = model["training"], model["held_out"]
    return table(
        ("Feature", "Riskier with", "AUC alone"),
        rows,
        f"A logistic model of all {len(model['features'])} features, fitted on seeds "
        f"{training['seeds']}, has an AUC of {model['auc']:.3f} on the decided deals of "
        f"{held_out['seeds']}. Its riskiest tenth holds "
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
        f"Our fair player, who sees only the face-up cards but all three of each turn, wins "
        f"**{fair.lead('%')}**\n({fair.detail('%')}) of "
        f"{played['standard']['fair']['deals']:,} deals, of which {solved.lead('%')} are winnable."
    )


@block("fair-play", "fair-play.json")
def fair_play(played: Record) -> str:
    games = {"Unlimited": played["standard"], "Three": played["three_passes"]}
    rows = [
        (
            passes,
            game["fair"]["deals"],
            *(Estimate.of_rate(game[side]) for side in ("fair", "thoughtful")),
            difference(game["gap"]),
        )
        for passes, game in games.items()
    ]
    return table(
        ("Passes", "Deals", "Fair player, %", "Winnable, %", "Gap, points"),
        rows,
        f"Seeds from {played['standard']['seeds'].partition('..')[0]}.",
    )


@block("fair-losses", "fair-play.json")
def fair_losses(played: Record) -> str:
    lost = {int(size): games for size, games in played["losses"]["by_reserve"].items()}
    early = sum(games for size, games in lost.items() if size >= 10)
    return (
        f"Of the {sum(lost.values()):,} standard wins that it threw away, {early:,} went with ten "
        f"or more cards still in the reserve."
    )


@block("upper-bound", "fair-play.json")
def upper_bound(played: Record) -> str:
    forced, deals = played["losses"]["forced"], played["standard"]["fair"]["deals"]
    cost = Estimate(forced["games"] / deals, forced["low"], forced["high"])
    return (
        f"Trying every first plan in {forced['examined']} of these games gives an estimate of "
        f"{cost} points that\nno player could save."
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
    rows = [(tip, difference(pair)) for tip, pair in measured["worth"].items()]
    return table(("Tip", "Worth, points"), rows)


@block("grades", "grades.json")
def grades(graded: Record) -> str:
    rows = [
        (
            grade,
            each["deals"],
            wins_of(each["winnable"], each["deals"], each["unknown"]),
            wins_of(each["fair"], each["deals"]),
        )
        for grade, each in graded["grades"].items()
    ]
    header = ("Grade", "Deals", "Winnable, %", "Fair player, %")
    return table(header, rows, f"Seeds {graded['seeds']}.")
