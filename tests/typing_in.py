from lafayette import Game
from lafayette._formats.move_reader import clauses_in
from lafayette._formats.sentences import moves_meant


def said_moves(position, text):
    """The moves that a typed line means in a position."""
    game = Game(position)
    for clause in clauses_in(text):
        for move in moves_meant(game.position, clause):
            game.play(move)
    return game.moves
