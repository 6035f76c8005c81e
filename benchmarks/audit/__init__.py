"""An audit of the public calls, from outside. The guarantee page explains its figures."""

import inspect
import zlib

import numpy as np

#: The chance that one bound of either table is wrong.
FALSE_ALARM = 0.01


def generator(name, *numbers):
    """A line's own random numbers, so that no other line or process bears on its figures."""
    return np.random.default_rng([zlib.crc32(name.encode()), *numbers])


def with_gamma(call, gamma):
    """That keyword, if the call has it. An outline and the maps have none."""
    return {"gamma": gamma} if "gamma" in inspect.signature(call).parameters else {}
