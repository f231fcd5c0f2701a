"""What Python may ask of the kernel. Each entry point takes the context, and then integers.

An argument that is named for records or words is their address. If the checker refuses a verdict,
the entry point raises `ValueError`, and `ctx.stage` says at which stage.
"""

from lafayette._kernel.beam import beam_wins
from lafayette._kernel.budget import begin_stage, end_stage, is_stopped
from lafayette._kernel.contest import CONTEST, hold_contest
from lafayette._kernel.context import DEALER, LAYOUT, OUTCOME, WON, Context, Stage
from lafayette._kernel.dealing import deal_layouts
from lafayette._kernel.decide import certified, checked, decide, prove, search_exactly
from lafayette._kernel.exact.beam import beam_to_most_home
from lafayette._kernel.features import FEATURES, fill_features
from lafayette._kernel.machine import entry_point, record_at, words_at
from lafayette._kernel.plans import PLANS, SCRATCH, lay_out
from lafayette._kernel.realise import begin_line, realise_step


@entry_point
def deal_seeds(ctx: Context, dealer: int, seeds: int, layouts: int, count: int) -> int:
    begin_stage(ctx, Stage.DEALING.value)
    deal_layouts(record_at(DEALER, dealer, 0), words_at(seeds), layouts, count)
    end_stage(ctx, count)
    return count


@entry_point
def decide_layouts(ctx: Context, layouts: int, outcomes: int, count: int, nodes: int) -> int:
    """Decide the layouts from `ctx.finished` on, which moves up, until these nodes are spent."""
    while ctx.finished < count and nodes > 0:
        layout = record_at(LAYOUT, layouts, ctx.finished)
        verdict = decide(ctx, layout)
        if ctx.check:
            verdict = checked(ctx, layout, verdict)
        if is_stopped(ctx):
            break
        outcome = record_at(OUTCOME, outcomes, ctx.finished)
        outcome.verdict, outcome.method, outcome.nodes = verdict, ctx.method, ctx.nodes
        ctx.finished, nodes = ctx.finished + 1, nodes - ctx.nodes
    return count


@entry_point
def decide_layout(ctx: Context, layout: int) -> int:
    verdict = decide(ctx, record_at(LAYOUT, layout, 0))
    return checked(ctx, record_at(LAYOUT, layout, 0), verdict) if ctx.check else verdict


@entry_point
def prove_layout(ctx: Context, layout: int, front: int) -> int:
    return prove(ctx, record_at(LAYOUT, layout, 0), front)


@entry_point
def search_layout(ctx: Context, layout: int, detours: int, goal: int) -> int:
    return search_exactly(ctx, record_at(LAYOUT, layout, 0), detours, goal)


@entry_point
def beam_for_line(ctx: Context, layout: int, width: int, detours: int) -> int:
    ctx.nodes = 0
    return beam_to_most_home(ctx, record_at(LAYOUT, layout, 0), width, detours)


@entry_point
def beam_layout(ctx: Context, layout: int, width: int) -> int:
    ctx.nodes = 0
    return beam_wins(ctx, record_at(LAYOUT, layout, 0), width)


@entry_point
def replay_layout(ctx: Context, layout: int) -> int:
    return checked(ctx, record_at(LAYOUT, layout, 0), WON)


@entry_point
def write_proof(ctx: Context, layout: int, words: int, room: int) -> int:
    return certified(ctx, record_at(LAYOUT, layout, 0), words, room)


@entry_point
def write_moves(ctx: Context, layout: int, words: int) -> int:
    """Play the line on the stack on the layout, and write its moves. Returns how many."""
    count = 0
    begin_line(ctx, record_at(LAYOUT, layout, 0))
    for place in range(ctx.line_start, ctx.stack_words):
        if not realise_step(ctx, record_at(LAYOUT, layout, 0), words_at(ctx.stack)[place]):
            break
        for at in range(ctx.move_count):
            words_at(words)[count + at] = words_at(ctx.moves)[at]
        count += ctx.move_count
    return count


@entry_point
def choose_plan(ctx: Context, contest: int, plans: int, words: int) -> int:
    """Hold a contest, and write the moves of its winner. Returns how many."""
    standing, entered = record_at(CONTEST, contest, 0), record_at(PLANS, plans, 0)
    hold_contest(ctx, standing, entered)
    return lay_out(ctx, entered, standing.leader, entered.lengths[standing.leader], SCRATCH, words)


@entry_point
def count_features(ctx: Context, layouts: int, rows: int, count: int) -> int:
    """Write the features of each layout to its row, which must be all zeros."""
    for index in range(count):
        fill_features(ctx, record_at(LAYOUT, layouts, index), record_at(FEATURES, rows, index))
    return count
