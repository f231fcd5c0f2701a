"""The deals that the first try leaves: rounds of the prover that double, and searches for wins."""

from itertools import count

from lafayette._engine.flags import LOST, OPEN, WON, Method
from lafayette._engine.workspace import Finding, Workspace
from lafayette._errors import SolverError
from lafayette._kernel.beam.search import beam_wins
from lafayette._kernel.context import MOST_IN_TALON, Layout
from lafayette._kernel.first_try.dives import try_again
from lafayette._kernel.prover.certify import Proof, certify_loss
from lafayette._kernel.prover.schedule import prove_round, set_root, start_proof
from lafayette._kernel.prover.sketch import Sketch

_FIRST_ROUND = 500
_DIVING_SHARE = 2  # A node of a dive takes a fraction of the time of one of the prover.
_STREAMS_A_WORKER = 64
_MOST_REPAIRS = 8
_FEW_PASSES = 4
_LADDERS_FROM = 100_000  # With few passes. Shorter rounds do without.
# After which rounds. Narrow beams find most wins, and wide ones hardly outrun the prover.
_BEAM_WIDTHS = {0: 16, 1: 64, 5: 256, 8: 1024, 11: 4096}


class Prover:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def decide(self, layout: Layout, spent: int) -> Finding:
        """Decide a deal on which these nodes are spent already."""
        ctx = self._workspace.context
        ctx["nodes"] = spent
        start_proof(ctx, layout, MOST_IN_TALON)
        return self._rounds(layout)

    def refute(self, layout: Layout, front: int = MOST_IN_TALON) -> Finding:
        """With the prover alone, and only `front` cards of the stock kept in order."""
        self._workspace.context["nodes"] = 0
        start_proof(self._workspace.context, layout, front)
        return self._rounds(None)

    def certify(self, layout: Layout, *, keep: bool) -> Proof:
        """The proof of the loss that was found last, once the checker has accepted it.

        Entries that a full table dropped are learnt again, for a few times the search's cost.
        """
        ctx = self._workspace.context
        with self._workspace.settings(nodes=0, max_nodes=_MOST_REPAIRS * int(ctx["nodes"])):
            for _ in range(_MOST_REPAIRS):
                try:
                    proof = certify_loss(ctx, layout, keep)
                except ValueError:
                    raise SolverError("the checker refuses the certificate of its loss") from None
                self._workspace.require_going()
                if not proof.missing:
                    return proof
                if not all(map(self._learns_again, proof.missing)):
                    break
        raise SolverError("its loss cannot be certified: the proof needs a larger --memory")

    def _learns_again(self, sketch: Sketch) -> bool:
        set_root(self._workspace.context, sketch)
        return self._rounds(None).verdict == LOST

    def _rounds(self, layout: Layout | None) -> Finding:
        """With a layout, a bolder search looks for a win between the rounds."""
        ctx = self._workspace.context
        budget, worker = int(ctx["max_nodes"]), int(ctx["variation"])
        steady = 0 < ctx["passes"] <= _FEW_PASSES and worker <= 1
        for number in count():
            nodes = min(_FIRST_ROUND << number, budget)
            if steady:
                verdict, method = self._steady_round(nodes)
            else:
                verdict, method = prove_round(ctx, *_shares(nodes, worker))
            self._workspace.require_going()
            if ctx["has_dropped"]:
                self._workspace.memory.require_whole()
            if verdict != OPEN or ctx["nodes"] >= budget:
                break
            if layout is None:
                continue
            if not steady:
                dives = min(_DIVING_SHARE * nodes, budget - ctx["nodes"])
                length = try_again(ctx, layout, dives, _STREAMS_A_WORKER * worker + number + 1)
                if length >= 0:
                    return Finding(WON, Method.RESTARTS, int(ctx["nodes"]), ctx["line"][:length])
            elif number in _BEAM_WIDTHS and beam_wins(ctx, layout, _BEAM_WIDTHS[number]):
                return self._workspace.finding(WON, Method.RESTARTS)
        return self._workspace.finding(verdict, method)

    def _steady_round(self, nodes: int) -> tuple[int, int]:
        """With few passes, a loss seldom has a knot for a relaxed game to find."""
        verdict, method = prove_round(self._workspace.context, 0, nodes)
        if verdict == OPEN and nodes >= _LADDERS_FROM:
            return prove_round(self._workspace.context, nodes // 4, 0)
        return verdict, method


def _shares(nodes: int, worker: int) -> tuple[int, int]:
    """A round's nodes for the ladders and for the real game. Workers on one deal lean each way."""
    if not worker:
        return nodes, nodes
    return (2 * nodes, nodes // 8) if worker % 2 else (nodes // 8, 2 * nodes)
