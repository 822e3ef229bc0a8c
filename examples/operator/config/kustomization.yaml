# Installs the operator: kubectl apply -k examples/operator/config
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- crd/jobset.x-k8s.io_jobsets.yaml
- crd/kubeflow.org_jaxjobs.yaml
- crd/kubeflow.org_mpijobs.yaml
- crd/kubeflow.org_paddlejobs.yaml
- crd/kubeflow.org_pytorchjobs.yaml
- crd/kubeflow.org_tfjobs.yaml
- crd/kubeflow.org_xgboostjobs.yaml
- rbac/operator.yaml
- deployment.yaml
# Name the images that you built with make image here.
images:
- {name: jobkit-operator, newName: jobkit-operator, newTag: dev}
- {name: jobkit-supervisor, newName: jobkit-supervisor, newTag: dev}
configurations: [image-fields.yaml]
