from itertools import product
from random import Random

from crowdmt.simulation.table import ROWS, published_table
from crowdmt.simulation.workers import SimulatedCrowd

PARTS = [
    [("el perro", "the dog"), ("un gato", "a cat"), ("mi hermana", "my sister")],
    [("come", "eats"), ("compra", "buys"), ("vende", "sells"), ("quiere", "wants")],
    [("pan", "bread"), ("queso", "cheese"), ("arroz", "rice"), ("pescado", "fish")],
    [("cada día", "every day"), ("en casa", "at home"), ("sin prisa", "without haste")],
]


def test_every_row_has_a_score_for_each_round_and_experts_beat_chance():
    pairs = [tuple(map(" ".join, zip(*parts, strict=True))) for parts in product(*PARTS)]
    Random(0).shuffle(pairs)
    crowd = SimulatedCrowd(gamers=0.3)
    rows = dict(published_table(pairs[:2], [pairs[2:12], pairs[12:40]], pairs[40:], crowd))
    assert list(rows) == list(ROWS.values())
    assert all(len(bleu) == 2 for bleu in rows.values())
    assert rows["a random answer"][0] < rows["expert translations"][0]
    assert rows["graded agreement"][0] < rows["graded agreement"][1]
