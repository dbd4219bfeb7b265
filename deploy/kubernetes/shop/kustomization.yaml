apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../node]
nameSuffix: -shop
labels:
  - pairs: {role: shop}
    includeSelectors: true
patches:
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/maxReplicas, value: 10}
