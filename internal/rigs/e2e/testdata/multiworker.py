"""Each worker adds its number plus one."""

import socket

import tensorflow as tf

strategy = tf.distribute.MultiWorkerMirroredStrategy()


@tf.function
def step() -> tuple[tf.Tensor, tf.Tensor]:
    context = tf.distribute.get_replica_context()
    rank = tf.cast(context.replica_id_in_sync_group, tf.float32)
    return rank, context.all_reduce(tf.distribute.ReduceOp.SUM, rank + 1)


rank, total = strategy.run(step)
print(f"RESULT rank={int(rank)} size={strategy.num_replicas_in_sync} sum={int(total)} host={socket.gethostname()}", flush=True)
