apiVersion: v1
kind: Node
metadata:
  name: cpu-a
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: cpu-b
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-a
  annotations:
    kubeshare/gpu_info: GPU-0:17179869184,GPU-1:17179869184,GPU-2:17179869184,GPU-3:17179869184
status:
  allocatable: {cpu: "32", memory: 128Gi, nvidia.com/gpu: "4", pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-b
  annotations:
    kubeshare/gpu_info: GPU-0:17179869184,GPU-1:17179869184,GPU-2:17179869184,GPU-3:17179869184
status:
  allocatable: {cpu: "32", memory: 128Gi, nvidia.com/gpu: "4", pods: "110"}
