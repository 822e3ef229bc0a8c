"""The ranks train one model together. Then each contributes its number plus one."""

import os
import socket
import time

import numpy
import xgboost
from xgboost import collective
from xgboost.tracker import RabitTracker


def resolve(host: str) -> str:
    """Waits for a pod's name, which XGBoost looks up only once."""
    while True:
        try:
            return socket.gethostbyname(host)
        except socket.gaierror:
            time.sleep(0.5)


rank: int = int(os.environ["RANK"])
master: str = resolve(os.environ["MASTER_ADDR"])
port: int = int(os.environ["MASTER_PORT"])
tracker: RabitTracker | None = None
if rank == 0:
    tracker = RabitTracker(n_workers=int(os.environ["WORLD_SIZE"]), host_ip=master, port=port, sortby="task")
    tracker.start()

with collective.CommunicatorContext(dmlc_tracker_uri=master, dmlc_tracker_port=port, dmlc_task_id=str(rank), dmlc_retry=30):
    features: numpy.ndarray = numpy.random.default_rng(rank).random((64, 4))
    xgboost.train({"nthread": 1}, xgboost.DMatrix(features, label=features[:, 0]), num_boost_round=2)
    total: numpy.ndarray = collective.allreduce(numpy.array([rank + 1]), collective.Op.SUM)
    print(f"RESULT rank={collective.get_rank()} size={collective.get_world_size()} sum={total[0]} host={socket.gethostname()}", flush=True)

if tracker is not None:
    tracker.wait_for()
