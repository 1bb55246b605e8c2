"""A real Ray cluster on loopback, each node with its own raylet and workers."""

from contextlib import contextmanager

from ray.cluster_utils import Cluster

from diagrambank_builder.executors.ray.connection import kept_to_this_machine

# Ray would take 20 s to give a node up for dead.
PROMPT = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 300,
    "health_check_failure_threshold": 4,
}


@contextmanager
def ray_cluster(cpus=1):
    """The head alone. `add_node` gives it more."""
    with kept_to_this_machine():
        cluster = Cluster()
        try:
            cluster.add_node(num_cpus=cpus, _system_config=PROMPT)
            yield cluster
        finally:
            cluster.shutdown()
