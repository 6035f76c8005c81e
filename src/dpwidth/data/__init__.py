"""Kept so that `dpwidth.data.cluster.SourceChangedError` can be imported."""
