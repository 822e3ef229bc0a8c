"""The chief has workers add to a variable on the server, and asks every task for its host name."""

import socket

import tensorflow as tf

resolver = tf.distribute.cluster_resolver.TFConfigClusterResolver()
cluster = resolver.cluster_spec()


def coordinate() -> None:
    strategy = tf.distribute.ParameterServerStrategy(resolver)
    with strategy.scope():
        total = tf.Variable(0.0)

    @tf.function
    def step() -> None:
        strategy.run(lambda: total.assign_add(1.0, use_locking=True))

    coordinator = tf.distribute.coordinator.ClusterCoordinator(strategy)
    for _ in range(10):
        coordinator.schedule(step)
    coordinator.join()
    print(f"RESULT chief sum={int(total.numpy())} on={total.device.split('/')[1]} tasks={sorted(cluster.jobs)}", flush=True)
    for job in ("ps", "worker"):
        for task in range(cluster.num_tasks(job)):
            with tf.device(f"/job:{job}/task:{task}"):
                host = tf.io.read_file("/etc/hostname")
            print(f"RESULT {job} {task} host={host.numpy().decode().strip()}", flush=True)


if resolver.task_type == "chief":
    coordinate()
elif resolver.task_type == "evaluator":  # it runs no server
    print(f"RESULT evaluator host={socket.gethostname()} tasks={sorted(cluster.jobs)}", flush=True)
else:
    tf.distribute.Server(cluster, job_name=resolver.task_type, task_index=resolver.task_id, protocol="grpc").join()
