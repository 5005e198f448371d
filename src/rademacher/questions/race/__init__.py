"""`race`, `race_async`, `Race` and `replay_race`."""

from rademacher.questions.race.call import race, race_async
from rademacher.questions.race.replay import replay_race
from rademacher.questions.race.session import Race

__all__ = ["Race", "race", "race_async", "replay_race"]
