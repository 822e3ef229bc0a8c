# kustomization.yaml applies this with the CRDs and the permissions, and names the images.
apiVersion: apps/v1
kind: Deployment
metadata: {name: jobkit-operator, namespace: jobkit}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: jobkit-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: jobkit-operator}
    spec:
      serviceAccountName: jobkit-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: operator
        image: jobkit-operator:dev
        args: [--leader-elect, "--supervisor-image=$(SUPERVISOR_IMAGE)"]
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: probes, containerPort: 8081}
        - {name: supervisors, containerPort: 8082}
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
          limits: {memory: 2Gi}
        env:
        - {name: SUPERVISOR_IMAGE, value: "jobkit-supervisor:dev"}
        # Go collects harder near this, which must stay below the limit.
        - {name: GOMEMLIMIT, value: 1800MiB}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
---
# Supervised pods report here. Only the leader listens, and they try each address.
apiVersion: v1
kind: Service
metadata: {name: jobkit-operator, namespace: jobkit}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: jobkit-operator}
  ports:
  - {name: supervisors, port: 8082}
