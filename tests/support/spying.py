"""Stand-ins that take a call's arguments by name, however the caller passes them."""

import inspect


def by_name(original, stand_in):
    """What to patch in for `original`. It gives `stand_in` the arguments that that names, or all
    of them if it takes `**keywords`. A call that `original` would refuse is refused."""
    signature, wanted = inspect.signature(original), inspect.getfullargspec(stand_in)

    def call(*arguments, **keywords):
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        names = bound.arguments if wanted.varkw else wanted.args
        return stand_in(**{name: bound.arguments[name] for name in names})

    return call


def patch_by_name(patch, owner, name, stand_in):
    """Patch a function or a method with `by_name`."""
    patch.setattr(owner, name, by_name(getattr(owner, name), stand_in))
