"""One folder or file a kind of release. An algorithm asks a `PrivateTable`, and never sees a row.

So it answers for accuracy alone: the table's account stops whatever would pass the release's ε.
"""
