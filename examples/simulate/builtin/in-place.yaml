apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: train}
spec:
  runPolicy:
    onFailure: RestartJob
    restartInPlace: true
    progressDeadlineSeconds: 30
    avoidNodes: {taints: [gpu-fault]}
  pytorchReplicaSpecs:
    Worker:
      replicas: 3
      template:
        spec:
          containers:
          - {name: pytorch, image: trainer, command: [torchrun, train.py]}
