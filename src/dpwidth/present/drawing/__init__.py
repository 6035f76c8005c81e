"""Pictures of releases. Everything in one, its limits too, comes from the release alone."""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError("pictures need Matplotlib: pip install 'dpwidth[plot]'") from error
