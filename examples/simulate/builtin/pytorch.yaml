apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: mnist
spec:
  runPolicy:
    backoffLimit: 3
    cleanPodPolicy: Running
  pytorchReplicaSpecs:
    Master:
      restartPolicy: ExitCode
      template:
        spec:
          containers:
          - {name: pytorch, image: trainer, command: [torchrun, train.py]}
    Worker:
      replicas: 2
      restartPolicy: ExitCode
      template:
        spec:
          containers:
          - {name: pytorch, image: trainer, command: [torchrun, train.py]}
