# The supervisor's image is a variable of the operator's. This has kustomize rename it like any other image.
images:
- {kind: Deployment, path: "spec/template/spec/containers[]/env[]/value"}
