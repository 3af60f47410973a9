"""The CSV file with a row for each game, written as the games come in."""

import codecs
import csv
import io

from ..._api import rules_of
from ..._authoring.variants.export import harmless, text_encoding
from ..._base.output import Write
from .batch import BatchResult, Study

_SEAT_COLUMNS = ("bot", "order", "score", "rank", "win")


class GameSheet:
    def __init__(self, write: Write, study: Study, labels: list[str]) -> None:
        seats = [f"p{at + 1}_{column}" for at in range(study.players) for column in _SEAT_COLUMNS]
        measures = {f"mean_{name}": None for game in study.games for name in rules_of(game).measures}
        self.labels = labels
        self.write = write
        self.text = io.StringIO()
        headings = ["rules", "game", "seed", "failed", "moves", *seats, *measures, "seed_text"]
        words = [*headings, *labels, *(seat.name for seat in study.seats)]
        self.encoder = codecs.getincrementalencoder(text_encoding("".join(words)))(errors="replace")
        self.writer = csv.DictWriter(self.text, headings)
        self.writer.writeheader()
        self._pass_on()

    def add(self, batch: BatchResult) -> None:
        for variant, index, seed, bots, values in batch.rows:
            row = {"rules": self.labels[variant], "game": index, "seed": seed, "failed": int(not values), **values}
            row |= {f"p{at}_bot": bot for at, bot in enumerate(bots, 1)}
            row["seed_text"] = f"{seed:_}"  # a spreadsheet keeps 15 digits of a number, but all of a text
            self.writer.writerow({key: harmless(cell) for key, cell in row.items()})
        self._pass_on()

    def _pass_on(self) -> None:
        self.write(self.encoder.encode(self.text.getvalue()))
        self.text.seek(0)
        self.text.truncate()
