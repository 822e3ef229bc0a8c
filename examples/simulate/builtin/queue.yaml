# The first job takes every GPU, shrinks for the second, and grows back after it.
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: elastic
spec:
  min-instances: 2
  max-instances: 8
  runPolicy: {cleanPodPolicy: All}
  tfReplicaSpecs:
    PS:
      template:
        spec:
          containers:
          - {name: tensorflow, image: trainer, resources: {requests: {cpu: "2"}}}
    Worker:
      replicas: 8
      template:
        spec:
          containers:
          - {name: tensorflow, image: trainer, resources: {requests: {cpu: "4"}, limits: {nvidia.com/gpu: 1}}}
---
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: rigid
spec:
  min-instances: 4
  max-instances: 4
  runPolicy: {cleanPodPolicy: All}
  tfReplicaSpecs:
    PS:
      template:
        spec:
          containers:
          - {name: tensorflow, image: trainer, resources: {requests: {cpu: "2"}}}
    Worker:
      replicas: 4
      template:
        spec:
          containers:
          - {name: tensorflow, image: trainer, resources: {requests: {cpu: "4"}, limits: {nvidia.com/gpu: 1}}}
