"""I picked the best of many on this data. How much of its score is luck?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rademacher.errors import InputError

if TYPE_CHECKING:
    from rademacher import bounds, classes
    from rademacher.data.asking import Question
    from rademacher.data.score_table import ScoreTable
    from rademacher.layout.layout import Layout
    from rademacher.questions.audit import audit
    from rademacher.questions.certify import certify
    from rademacher.questions.compare import compare
    from rademacher.questions.complexity import complexity
    from rademacher.questions.confirm import confirm
    from rademacher.questions.distribution import distributional_complexity, uniform_deviation
    from rademacher.questions.finalists import AdaptiveSearchError
    from rademacher.questions.gate.call import gate
    from rademacher.questions.holdout import Holdout
    from rademacher.questions.plan import plan
    from rademacher.questions.probe import probe
    from rademacher.questions.probe_curve import probe_curve
    from rademacher.questions.race import Race, race, race_async, replay_race
    from rademacher.questions.search import compare_search
    from rademacher.questions.shattering import find_shattered, shattering
    from rademacher.questions.threshold import threshold
    from rademacher.readers.scores import read_scores
    from rademacher.results.attempt import Attempt
    from rademacher.results.audit import Audit
    from rademacher.results.backtest import Backtest
    from rademacher.results.base import Bound, Result
    from rademacher.results.certificate import Certificate
    from rademacher.results.comparison import Comparison
    from rademacher.results.comparison_figures import Candidate, Challenger, Gain
    from rademacher.results.complexity import Complexity
    from rademacher.results.distribution import DistributionalComplexity, UniformDeviation
    from rademacher.results.gate import GateResult, RuleResult
    from rademacher.results.group_audit import GroupAudit
    from rademacher.results.learner_certificate import LearnerCertificate
    from rademacher.results.pairs import Pairs
    from rademacher.results.plan import GatePlan, PairedPlan, Plan
    from rademacher.results.probe import Probe
    from rademacher.results.probe_curve import ProbeCurve
    from rademacher.results.race import RaceResult
    from rademacher.results.search import Confirmation, SearchComparison
    from rademacher.results.shattering import ShatteredSet, Shattering
    from rademacher.results.threshold import Threshold

__version__ = "0.2.0"

# Names load on first use, so that `rademacher --help` imports no numerical library.
_HOMES = {
    "AdaptiveSearchError": "questions.finalists",
    "Holdout": "questions.holdout",
    "Attempt": "results.attempt",
    "Audit": "results.audit",
    "Backtest": "results.backtest",
    "Bound": "results.base",
    "Result": "results.base",
    "Certificate": "results.certificate",
    "LearnerCertificate": "results.learner_certificate",
    "Candidate": "results.comparison_figures",
    "Challenger": "results.comparison_figures",
    "Pairs": "results.pairs",
    "Comparison": "results.comparison",
    "Gain": "results.comparison_figures",
    "Complexity": "results.complexity",
    "DistributionalComplexity": "results.distribution",
    "UniformDeviation": "results.distribution",
    "GatePlan": "results.plan",
    "GateResult": "results.gate",
    "RuleResult": "results.gate",
    "GroupAudit": "results.group_audit",
    "PairedPlan": "results.plan",
    "Plan": "results.plan",
    "Probe": "results.probe",
    "ProbeCurve": "results.probe_curve",
    "RaceResult": "results.race",
    "Race": "questions.race",
    "Confirmation": "results.search",
    "SearchComparison": "results.search",
    "ShatteredSet": "results.shattering",
    "Shattering": "results.shattering",
    "Threshold": "results.threshold",
    "Layout": "layout.layout",
    "Question": "data.asking",
    "ScoreTable": "data.score_table",
    "audit": "questions.audit",
    "certify": "questions.certify",
    "compare": "questions.compare",
    "compare_search": "questions.search",
    "complexity": "questions.complexity",
    "confirm": "questions.confirm",
    "distributional_complexity": "questions.distribution",
    "find_shattered": "questions.shattering",
    "gate": "questions.gate.call",
    "plan": "questions.plan",
    "probe": "questions.probe",
    "probe_curve": "questions.probe_curve",
    "race": "questions.race",
    "race_async": "questions.race",
    "read_scores": "readers.scores",
    "replay_race": "questions.race",
    "shattering": "questions.shattering",
    "threshold": "questions.threshold",
    "uniform_deviation": "questions.distribution",
}

__all__ = [
    "AdaptiveSearchError",
    "Attempt",
    "Audit",
    "Backtest",
    "Bound",
    "Candidate",
    "Certificate",
    "Challenger",
    "Comparison",
    "Complexity",
    "Confirmation",
    "DistributionalComplexity",
    "Gain",
    "GatePlan",
    "GateResult",
    "GroupAudit",
    "Holdout",
    "InputError",
    "Layout",
    "LearnerCertificate",
    "PairedPlan",
    "Pairs",
    "Plan",
    "Probe",
    "ProbeCurve",
    "Question",
    "Race",
    "RaceResult",
    "Result",
    "RuleResult",
    "ScoreTable",
    "SearchComparison",
    "ShatteredSet",
    "Shattering",
    "Threshold",
    "UniformDeviation",
    "audit",
    "bounds",
    "certify",
    "classes",
    "compare",
    "compare_search",
    "complexity",
    "confirm",
    "distributional_complexity",
    "find_shattered",
    "gate",
    "plan",
    "probe",
    "probe_curve",
    "race",
    "race_async",
    "read_scores",
    "replay_race",
    "shattering",
    "threshold",
    "uniform_deviation",
]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"rademacher.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"rademacher.{name}")
    raise AttributeError(f"module 'rademacher' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
