"""One presenter a kind of release, each in the module that bears the kind's name."""
