"""A Dask cluster on this machine."""

from distributed import LocalCluster


def local_cluster(processes=True):
    # Every port is a free one, since test processes may each start a cluster.
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    options |= {"scheduler_kwargs": {"dashboard": False}, "protocol": "tcp://"}
    return LocalCluster(n_workers=2, threads_per_worker=1, processes=processes, **options)
