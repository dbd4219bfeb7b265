apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../node]
nameSuffix: -worker
labels:
  - pairs: {role: worker}
    includeSelectors: true
patches:
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/maxReplicas, value: 2}
