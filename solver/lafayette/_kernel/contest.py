"""The fair player's choice of a plan, by Monte Carlo sampling of the unseen cards.

All plans are scored on the same samples. A plan's *risk* on a sample is 0 for an easy win, more
for a hard one, and `_LOSS` if no win is found. The *leader* is the plan with the least total risk
so far, and a *rival* is any other. There are too many plans to score them all, so where the leader
does badly on a sample that can be won, the start of that win is added as a rival. The number of
samples grows with the risk that they show.

Where a search would depend too much on seeing the stock, plans are scored by playouts instead.
"""

from typing import Any

from lafayette._kernel.beam import beam_wins
from lafayette._kernel.context import MOST_IN_TALON, WON, Context, Layout
from lafayette._kernel.decide import decide, prove
from lafayette._kernel.first_try.dives import dives_to_win
from lafayette._kernel.machine import compiled, inlined, record, variable, words_at
from lafayette._kernel.plans import (
    FIRST_PLAN,
    MOST_PLANS,
    SCRATCH,
    VIEW,
    Plans,
    clear_plans,
    enter_playouts,
    enter_shortest,
    enter_win,
    lay_out,
    layout_of,
)
from lafayette._kernel.playouts import cards_left_by_playout

Contest = Any  # One record of CONTEST.

MOST_SAMPLES = 400

_LOSS = 1000
_HARD_WIN = 200  # The risk of a win whose search wastes a thousand nodes.
_PROVED_WIN = 400  # The risk of a win that only the complete search finds.
_RESTART = 30  # How many wasted nodes a restart counts as.
_UNTRIED, _DROPPED, _HOPELESS = -1, -1, -1
_FIRST_SAMPLES = 12
_SCREENING = 4  # After this many samples, a rival must have saved a tenth of the leader's risk.
_HOPELESS_DEFICIT = 1500  # A rival that is this far behind is never tried again.

CONTEST = record(
    "Contest",
    # The samples: `samples` rows at the address `orders`, each of `unseen` indices into `cards`.
    unseen=(),
    cards=(52,),
    orders=(),
    samples=(),
    # How hard to try: see `Effort` in _engine/planner.py.
    playouts=(),
    sifting_nodes=(),
    caution=(),
    nodes=(),
    proving_nodes=(),
    winning_nodes=(),
    width=(),
    wider=(),
    lines=(),
    short_plans=(),
    challenges=(),
    clear_gain=(),
    # The state of the contest.
    leader=(),
    total=(),  # The leader's risk, summed over the samples.
    in_use=(),  # How many samples have been taken so far.
    live=(),  # How many of those are not _HOPELESS, which means lost whatever the plan.
    has_hope=(),  # Whether the leader wins a sample.
    ranking=(MOST_SAMPLES,),  # The `live` samples, the leader's worst first.
    worst=(MOST_SAMPLES,),  # The most risk that any plan has on each, or _HOPELESS.
    consulted=(MOST_SAMPLES,),  # How often each has been searched for rivals.
    is_winnable=(MOST_SAMPLES,),
    known_plans=(),
    raced_on=(MOST_PLANS,),  # The samples in use at each plan's last race, or _DROPPED.
    risks=(MOST_PLANS, MOST_SAMPLES),
    survivors=(MOST_PLANS,),  # With playouts: the plans still in the contest, best first.
    cards_left=(MOST_PLANS,),  # With playouts: each plan's total over the samples.
)


@compiled
def hold_contest(ctx: Context, contest: Contest, plans: Plans) -> None:
    """Make `contest.leader` the best plan from the view, or VIEW if none is found."""
    clear_plans(plans)
    contest.known_plans, contest.in_use, contest.leader = FIRST_PLAN, 0, FIRST_PLAN
    _use_samples(contest, min(max(contest.unseen, 1), _FIRST_SAMPLES))
    _fill(contest, plans, variable(VIEW), variable(0))
    _first_plans(ctx, contest, plans)
    if plans.count == FIRST_PLAN or not contest.unseen:
        contest.leader = FIRST_PLAN if plans.count > FIRST_PLAN else VIEW
        return
    if contest.playouts:
        _choose_by_playouts(ctx, contest, plans)
        return
    rounds, before = 0, 0
    while contest.in_use > before:
        rounds, before = rounds + 1, contest.in_use
        _rate_leader(ctx, contest, plans)
        _race(ctx, contest, plans)
        if contest.total > contest.clear_gain:
            enter_shortest(ctx, plans, contest.lines * rounds, contest.short_plans)
            _race(ctx, contest, plans)
        for number in range(contest.challenges * rounds):
            _challenge(ctx, contest, plans, number)
        _use_samples(contest, _samples_wanted(contest, plans))
    contest.has_hope = contest.total < _LOSS * contest.live


@compiled
def _first_plans(ctx: Context, contest: Contest, plans: Plans) -> None:
    """Add the single steps that turn up a card or, if there are none, any plan that is found."""
    if contest.width or contest.playouts:  # A plan that skips playable cards would waste a pass.
        enter_playouts(ctx, plans, variable(1))
    if contest.unseen:
        enter_shortest(ctx, plans, variable(1), variable(MOST_PLANS))
    if contest.unseen and plans.count == FIRST_PLAN:
        enter_shortest(ctx, plans, contest.lines, variable(1))
    for sample in range(contest.in_use):
        if plans.count == FIRST_PLAN:
            _propose(ctx, contest, plans, sample, variable(0), variable(_LOSS))
    if contest.unseen and plans.count == FIRST_PLAN:
        enter_shortest(ctx, plans, 16 * contest.lines, variable(1))


@compiled
def _choose_by_playouts(ctx: Context, contest: Contest, plans: Plans) -> None:
    """Choose the plan whose playouts bring the most cards home, by successive halving."""
    enter_shortest(ctx, plans, contest.lines, contest.short_plans)
    enter_playouts(ctx, plans, contest.lines)
    rivals, used = plans.count - FIRST_PLAN, 0
    ranking, cards_left = contest.survivors, contest.cards_left
    for at in range(rivals):
        ranking[at], cards_left[FIRST_PLAN + at] = FIRST_PLAN + at, 0
    while rivals > 1 and used < contest.samples:
        wanted = min(used + contest.playouts // rivals, contest.samples)
        for at in range(rivals):
            plan, place = ranking[at], at
            for sample in range(used, wanted):
                cards_left[plan] += cards_left_by_playout(ctx, _fill(contest, plans, plan, sample))
            while place and cards_left[ranking[place - 1]] > cards_left[plan]:
                ranking[place], place = ranking[place - 1], place - 1
            ranking[place] = plan
        rivals, used = (rivals + 1) // 2, wanted
    contest.leader, contest.has_hope = ranking[0], True


@compiled
def _use_samples(contest: Contest, count: int) -> None:
    count = min(count, contest.samples)
    for sample in range(contest.in_use, count):
        contest.worst[sample] = contest.consulted[sample] = contest.is_winnable[sample] = 0
    contest.in_use = count


@compiled
def _samples_wanted(contest: Contest, plans: Plans) -> int:
    """Return how many samples to use next, in proportion to the square root of the stake.

    The stake is estimated from the samples so far, and is higher if the leader takes cards from
    the stock. That shifts every later turn, and most games are lost by such plans.
    """
    count: int = contest.in_use
    stake = _LOSS * (count - contest.live)
    for at in range(contest.live):
        sample = contest.ranking[at]
        risk = contest.risks[contest.leader][sample]
        stake += 5 * _LOSS if risk == _LOSS else max(min(25 * risk, _LOSS), contest.worst[sample])
    played = layout_of(plans, VIEW).talon_size - layout_of(plans, contest.leader).talon_size
    stake = (stake // count + 3 + 15 * played) * (100 if played or contest.total >= _LOSS else 15)
    square = contest.caution**2 * stake * min(contest.unseen + 1, 8) ** 2 // (6400 * _LOSS)
    if 10 * square < 17 * count * count:
        return count
    wanted = count
    while wanted < 3 * count and wanted * wanted < square:
        wanted += min(contest.unseen, _FIRST_SAMPLES)
    return wanted


@compiled
def _fill(contest: Contest, plans: Plans, plan: int, sample: int) -> Layout:
    """Return the layout at a plan's end, with a sample's cards in the unseen places."""
    layout, order = layout_of(plans, plan), words_at(contest.orders)
    at = sample * contest.unseen
    for place in range(layout.talon_size):
        if plans.hidden >> layout.talon[place] & 1:
            layout.talon[place], at = contest.cards[order[at]], at + 1
    for place in range(layout.reserve_size - 1, -1, -1):
        if plans.hidden >> layout.reserve[place] & 1:
            layout.reserve[place], at = contest.cards[order[at]], at + 1
    return layout


@compiled
def _risk(ctx: Context, contest: Contest, plans: Plans, plan: int, sample: int) -> int:
    if contest.risks[plan][sample] == _UNTRIED:
        layout = _fill(contest, plans, plan, sample)
        if contest.width:
            risk = _risk_by_beam(ctx, contest, layout)
        else:
            risk = _risk_by_dives(ctx, contest, layout, variable(0))
        if risk == _LOSS and contest.proving_nodes:
            ctx.max_nodes = contest.proving_nodes
            risk = _PROVED_WIN if prove(ctx, layout, MOST_IN_TALON) == WON else _LOSS
        contest.risks[plan][sample] = risk
        contest.worst[sample] = max(contest.worst[sample], risk)
        contest.is_winnable[sample] |= risk < _LOSS
    found: int = contest.risks[plan][sample]
    return found


@compiled
def _risk_by_dives(ctx: Context, contest: Contest, layout: Layout, stream: int) -> int:
    """Score a layout by depth-first searches. A win with more backtracking is a riskier one."""
    ctx.nodes = 0
    dives = dives_to_win(ctx, layout, contest.nodes, stream)
    wasted: int = ctx.nodes - (ctx.stack_words - ctx.line_start) + _RESTART * (dives - 1)
    return _HARD_WIN * min(wasted, 1000) // 1000 if dives else _LOSS


@compiled
def _risk_by_beam(ctx: Context, contest: Contest, layout: Layout) -> int:
    """Score a layout by a beam search. If that does not win, it counts how far it got."""
    ctx.nodes, ctx.max_nodes = 0, contest.winning_nodes
    if beam_wins(ctx, layout, contest.width):
        return 0
    if contest.wider:
        ctx.nodes = 0
        if beam_wins(ctx, layout, contest.wider):
            return _HARD_WIN
    layers = ctx.nodes // max(contest.width, contest.wider)
    left: int = max(layout.talon_size + layout.reserve_size + ctx.columns - layers, 0)
    return _LOSS - 1 - 600 * 64 // (8 + left) ** 2


@compiled
def _rate_leader(ctx: Context, contest: Contest, plans: Plans) -> None:
    """Rank the samples by the leader's risk, leaving out those that no plan is likely to win."""
    _admit(contest, plans)
    leader, contest.total, contest.live = contest.leader, 0, 0
    for sample in range(contest.in_use):
        if contest.worst[sample] == _HOPELESS:
            continue
        risk = _risk(ctx, contest, plans, leader, sample)
        if not contest.is_winnable[sample]:
            layout = _fill(contest, plans, variable(VIEW), sample)
            if not _is_worth_keeping(ctx, contest, layout):
                contest.worst[sample] = _HOPELESS
                continue
            contest.is_winnable[sample] = True
        at, weight = contest.live, _weight(contest, sample)
        while at and _weight(contest, contest.ranking[at - 1]) < weight:
            contest.ranking[at], at = contest.ranking[at - 1], at - 1
        contest.ranking[at] = sample
        contest.total, contest.live = contest.total + risk, contest.live + 1


@compiled
def _is_worth_keeping(ctx: Context, contest: Contest, layout: Layout) -> bool:
    """Tell whether a sample that the leader loses is won from the view, so that a rival could."""
    if contest.sifting_nodes:
        return dives_to_win(ctx, layout, contest.sifting_nodes, variable(0)) > 0
    return _wins(ctx, contest, layout)


@inlined
def _weight(contest: Contest, sample: int) -> int:
    weight: int = contest.risks[contest.leader][sample] * 2 * _LOSS + contest.worst[sample]
    return weight


@compiled
def _wins(ctx: Context, contest: Contest, layout: Layout) -> bool:
    ctx.max_nodes = contest.winning_nodes
    return decide(ctx, layout) == WON


@compiled
def _admit(contest: Contest, plans: Plans) -> None:
    for plan in range(contest.known_plans, plans.count):
        contest.raced_on[plan] = 0
        for sample in range(contest.samples):
            contest.risks[plan][sample] = _UNTRIED
    contest.known_plans = plans.count


@compiled
def _race(ctx: Context, contest: Contest, plans: Plans) -> None:
    """Score each rival that is due on the samples in use. One that does better takes the lead."""
    _admit(contest, plans)
    for plan in range(FIRST_PLAN, plans.count):
        is_due = _DROPPED < contest.raced_on[plan] < contest.in_use and plan != contest.leader
        if is_due and contest.total > contest.clear_gain and _overtakes(ctx, contest, plans, plan):
            contest.raced_on[contest.leader], contest.leader = contest.in_use, plan
            _rate_leader(ctx, contest, plans)


@compiled
def _overtakes(ctx: Context, contest: Contest, plans: Plans, rival: int) -> bool:
    """Tell whether a rival has less risk than the leader, whose worst samples are tried first."""
    gain, rest, contest.raced_on[rival] = 0, contest.total, contest.in_use
    for at in range(contest.live):
        lead = contest.risks[contest.leader][contest.ranking[at]]
        gain += lead - _risk(ctx, contest, plans, rival, contest.ranking[at])
        rest -= lead
        if gain + rest <= 0:
            if gain + rest < -_HOPELESS_DEFICIT or rest or 2 * at < contest.live:
                contest.raced_on[rival] = _DROPPED
            return False
        is_screened = at + 1 >= _SCREENING or 2 * rest < contest.total
        if is_screened and not contest.width and 10 * gain < contest.total - rest:
            if contest.total >= _LOSS or gain < 0:
                contest.raced_on[rival] = _DROPPED
            return False
    return gain > 0


@compiled
def _challenge(ctx: Context, contest: Contest, plans: Plans, number: int) -> None:
    """Add rivals that win one of the leader's worst samples, some of which begin as it does."""
    sample = _sample_to_win(contest, number)
    if sample < 0:
        return
    to_beat = contest.risks[contest.leader][sample] - contest.clear_gain
    if _propose(ctx, contest, plans, sample, variable(0), to_beat):
        last = plans.lengths[contest.leader] - 1
        for stage in (last, last - 1, last - 2):
            if stage > 0 and _propose(ctx, contest, plans, sample, stage, to_beat):
                break
    contest.consulted[sample] += 1
    _race(ctx, contest, plans)


@compiled
def _sample_to_win(contest: Contest, number: int) -> int:
    """Return the leader's worst sample not yet searched; else a lost one again; else -1."""
    lost = 0
    for at in range(contest.live):
        sample: int = contest.ranking[at]
        risk = contest.risks[contest.leader][sample]
        if risk > contest.clear_gain and not contest.consulted[sample]:
            return sample
        lost += risk == _LOSS
    again: int = contest.ranking[number % lost] if lost else -1
    return again


@compiled
def _propose(
    ctx: Context, contest: Contest, plans: Plans, sample: int, stage: int, to_beat: int
) -> bool:
    """Look for a sample's win after `stage` steps of the leader, and add the plans it gives."""
    _fill(contest, plans, variable(VIEW), sample)
    lay_out(ctx, plans, contest.leader, stage, variable(SCRATCH), variable(0))
    layout = layout_of(plans, SCRATCH)
    if contest.width:
        risk = _risk_by_beam(ctx, contest, layout)
    else:
        risk = _risk_by_dives(ctx, contest, layout, contest.consulted[sample])
    is_won = risk <= _HARD_WIN
    if risk == _LOSS and not stage and not contest.consulted[sample]:
        is_won, risk = _wins(ctx, contest, layout), _PROVED_WIN
    if is_won and risk <= to_beat:
        enter_win(ctx, plans, contest.leader, stage)
    return is_won and risk <= to_beat
