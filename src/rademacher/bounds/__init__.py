"""Pure functions from numbers to numbers, one family of inequalities a file.

`delta` is the probability that a bound fails. docs/theory.md states each result.
"""

from rademacher.bounds.compression import compression_bound
from rademacher.bounds.concentration import (
    hoeffding_margin,
    hoeffding_sample_size,
    hoeffding_tail,
    mcdiarmid_margin,
    mcdiarmid_tail,
)
from rademacher.bounds.growth import log_halfspace_growth, log_sauer, log_tree_growth, sauer
from rademacher.bounds.hypergeometric import hypergeometric_bound
from rademacher.bounds.margins import l1_ball_complexity, l2_ball_complexity, margin_bound
from rademacher.bounds.power import mcnemar_power
from rademacher.bounds.public_forms import (
    betting_lower,
    clear_winner_upper,
    clopper_pearson_lower,
    clopper_pearson_upper,
    gaffke_lower,
    mcnemar_tail,
    sign_draw_margin,
    variance_aware_margin,
)
from rademacher.bounds.uniform import (
    correlation_ceiling,
    deviation_tail,
    distributional_margin,
    empirical_margin,
    finite_class_complexity,
    growth_complexity,
    symmetrisation,
    uniform_margin,
)
from rademacher.bounds.vc import (
    agnostic_margin,
    agnostic_sample_size,
    realisable_margin,
    realisable_sample_size,
    vc_margin,
)

__all__ = [
    "agnostic_margin",
    "agnostic_sample_size",
    "betting_lower",
    "clear_winner_upper",
    "clopper_pearson_lower",
    "clopper_pearson_upper",
    "compression_bound",
    "correlation_ceiling",
    "deviation_tail",
    "distributional_margin",
    "empirical_margin",
    "finite_class_complexity",
    "gaffke_lower",
    "growth_complexity",
    "hoeffding_margin",
    "hoeffding_sample_size",
    "hoeffding_tail",
    "hypergeometric_bound",
    "l1_ball_complexity",
    "l2_ball_complexity",
    "log_halfspace_growth",
    "log_sauer",
    "log_tree_growth",
    "margin_bound",
    "mcdiarmid_margin",
    "mcdiarmid_tail",
    "mcnemar_power",
    "mcnemar_tail",
    "realisable_margin",
    "realisable_sample_size",
    "sauer",
    "sign_draw_margin",
    "symmetrisation",
    "uniform_margin",
    "variance_aware_margin",
    "vc_margin",
]
