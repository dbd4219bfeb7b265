apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../node]
nameSuffix: -sale
labels:
  - pairs: {role: sale}
    includeSelectors: true
patches:
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/maxReplicas, value: 20}
