"""`race`, `Race` and `replay_race`."""

from rademacher.questions.race.call import race
from rademacher.questions.race.replay import replay_race
from rademacher.questions.race.session import Race

__all__ = ["Race", "race", "replay_race"]
