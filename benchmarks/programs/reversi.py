"""Two players of Reversi that search with alpha-beta and a transposition table."""

import random
from collections import namedtuple

EMPTY, BLACK, WHITE, EDGE = 0, 1, 2, 3
DIRECTIONS = (-11, -10, -9, -1, 1, 9, 10, 11)
SQUARES = [10 * row + column for row in range(1, 9) for column in range(1, 9)]

Entry = namedtuple("Entry", "depth score bound move")
EXACT, LOWER, UPPER = range(3)


class Board:
    _random = random.Random(2024)
    KEYS = None

    def __init__(self):
        self.cells = [EDGE] * 100
        for square in SQUARES:
            self.cells[square] = EMPTY
        self.key = 0
        self.turn = BLACK
        self.history = []
        for square, colour in (44, WHITE), (45, BLACK), (54, BLACK), (55, WHITE):
            self[square] = colour

    @staticmethod
    def opponent(colour):
        return BLACK + WHITE - colour

    def __getitem__(self, square):
        return self.cells[square]

    def __setitem__(self, square, colour):
        self.key ^= self.KEYS[square][self.cells[square]] ^ self.KEYS[square][colour]
        self.cells[square] = colour

    def flips(self, square):
        cells, other = self.cells, self.opponent(self.turn)
        flipped = []
        for step in DIRECTIONS:
            end = square + step
            while cells[end] == other:
                end += step
            if cells[end] == self.turn and end != square + step:
                flipped.extend(range(square + step, end, step))
        return flipped

    def moves(self):
        return [square for square in SQUARES if self[square] == EMPTY and self.flips(square)]

    def play(self, square):
        flipped = []
        if square is not None:
            flipped = self.flips(square)
            for each in [square, *flipped]:
                self[each] = self.turn
        self.history.append((square, flipped))
        self.turn = self.opponent(self.turn)

    def undo(self):
        square, flipped = self.history.pop()
        if square is not None:
            self[square] = EMPTY
        for each in flipped:
            self[each] = self.turn
        self.turn = self.opponent(self.turn)

    def __str__(self):
        return "\n".join("".join(".xo"[self[10 * r + c]] for c in range(1, 9)) for r in range(1, 9))


Board.KEYS = [[Board._random.getrandbits(64) for _ in range(3)] for _ in range(100)]


class Player:
    def __init__(self, depth):
        self.depth = depth
        self.table = {}
        self.nodes = 0

    def weight(self, square):
        return 1

    def evaluate(self, board):
        score = 0
        for square in SQUARES:
            if board[square] == board.turn:
                score += self.weight(square)
            elif board[square] != EMPTY:
                score -= self.weight(square)
        return score

    def search(self, board, depth, alpha=float("-inf"), beta=float("inf")):
        self.nodes += 1
        if depth == 0:
            return self.evaluate(board), None
        entry = self.table.get((board.key, board.turn))
        if entry and entry.depth >= depth:
            if entry.bound == EXACT or (entry.score >= beta if entry.bound == LOWER else entry.score <= alpha):
                return entry.score, entry.move
        moves = sorted(board.moves(), key=self.weight, reverse=True) or [None]
        best, best_move, floor = None, None, alpha
        for move in moves:
            board.play(move)
            score = -self.search(board, depth - 1, alpha=-beta, beta=-alpha)[0]
            board.undo()
            if best is None or score > best:
                best, best_move = score, move
            alpha = max(alpha, score)
            if alpha >= beta:
                break
        bound = LOWER if best >= beta else UPPER if best <= floor else EXACT
        self.table[board.key, board.turn] = Entry(depth, best, bound, best_move)
        return best, best_move


class CornerPlayer(Player):
    RING = (0, 6, -2, 1, 1, 1, 1, -2, 6)

    def weight(self, square):
        row, column = divmod(square, 10)
        a, b = self.RING[row], self.RING[column]
        return -abs(a * b) if min(a, b) < 0 else a * b


def play_game(board, players):
    passes = 0
    while passes < 2:
        player = players[board.turn]
        _, move = player.search(board, player.depth)
        passes = passes + 1 if move is None else 0
        board.play(move)
    return str(board), [move for move, _ in board.history], [player.nodes for player in players.values()]


ENTRY = play_game


def arguments():
    return Board(), {BLACK: CornerPlayer(depth=4), WHITE: Player(depth=3)}
