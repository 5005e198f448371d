"""Fitting a user's model many times. Everything here needs the extra `sklearn`, so import it inside a call."""

from rademacher.errors import import_extra

import_extra("sklearn", "sklearn")
