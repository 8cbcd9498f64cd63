"""A real Ray cluster of two nodes, one of which is lost.

A Ray head node asks cloud metadata addresses where it runs, even with usage statistics off. So the
cluster lives in a network namespace with nothing but loopback, where this file runs as a script.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from tempfile import TemporaryDirectory

import pytest

from findwell.errors import FindwellError
from findwell.models.load import load_embedder
from findwell.models.remote.cluster import ray_embedder
from findwell.models.settings import ModelSettings

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")

SETTINGS = ModelSettings("english-fast", device="cpu")
# The process namespace ends every node with the script.
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
ISOLATED += ["sh", "-c", 'ip link set lo up && "$@"', "sh"]


def test_embedding_survives_a_lost_node():
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace")
    load_embedder(SETTINGS)
    with TemporaryDirectory() as folder:  # pytest's own has too long a path for a socket
        env = {"RAY_TMPDIR": folder, "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        env["RAY_AUTH_TOKEN"] = secrets.token_hex(32)  # else Ray leaves one in the home folder
        command = [*ISOLATED, sys.executable, "-P", __file__]
        done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=400)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr[-3000:]


def test_an_address_with_no_cluster():
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{port.getsockname()[1]}", "127.0.0.1"):
            with pytest.raises(FindwellError, match="Cannot join a Ray cluster"):
                ray_embedder(SETTINGS, address)


def lose_a_node():
    import psutil
    import ray
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 100 * 2**20, "include_dashboard": False}
    quick = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"_system_config": quick})
    embedder, local = ray_embedder(SETTINGS, cluster.address), load_embedder(SETTINGS)
    doomed = cluster.add_node(**node)  # only now, so that this process belongs to the head
    assert (embedder.fingerprint, embedder.floor) == (local.fingerprint, local.floor)
    texts = [f"Passage {number} is about bees. " * 20 for number in range(400)]
    raylet = psutil.Process(doomed.all_processes["raylet"][0].process.pid)
    with ThreadPoolExecutor() as pool:
        vectors = pool.submit(embedder.embed_passages, texts)
        while not (busy := [child for child in raylet.children() if "_embed" in " ".join(child.cmdline())]):
            assert not vectors.done(), vectors.exception() or "the second node was given no work"
            time.sleep(0.02)
        for process in (raylet, *busy):
            process.kill()
    assert (vectors.result() == local.embed_passages(texts)).all()
    assert embedder.embed_query("bees") @ vectors.result()[0] > local.floor + 0.2
    ray.shutdown()  # before the nodes go, which would end this process with a failure


if __name__ == "__main__":
    lose_a_node()
