"""The CSV file with a row for each game, written as the games come in."""

import csv
from typing import TextIO

from .._author.export import harmless
from .batch import Batch, Study

_SEAT_COLUMNS = ("bot", "order", "score", "rank", "win")


class GameSheet:
    def __init__(self, file: TextIO, study: Study, labels: list[str]) -> None:
        seats = [f"p{at + 1}_{column}" for at in range(len(study.seats)) for column in _SEAT_COLUMNS]
        measures = {f"mean_{name}": None for game in study.games for name in game._rules.measures}
        self.labels = labels
        self.writer = csv.DictWriter(file, ["rules", "game", "seed", "failed", "moves", *seats, *measures])
        self.writer.writeheader()

    def add(self, batch: Batch) -> None:
        for variant, index, seed, bots, values in batch.rows:
            row = {"rules": self.labels[variant], "game": index, "seed": seed, "failed": int(not values), **values}
            row |= {f"p{at}_bot": bot for at, bot in enumerate(bots, 1)}
            self.writer.writerow({key: harmless(cell) for key, cell in row.items()})
