# What every role has. Each role's folder names a copy of it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [node.yaml]
