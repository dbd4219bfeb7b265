# docs/deploy.md says how to use this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: flashmall
resources: [sale, shop, worker, ingress.yaml]
images:
  - name: flashmall
    newName: registry.example.com/flashmall # EDIT
    newTag: 1.0.0 # EDIT
configMapGenerator:
  - name: flashmall
    literals:
      - FLASHMALL_PUBLIC_URL=https://shop.example.com # EDIT
      - FLASHMALL_TRUSTED_PROXIES=10.244.0.0/16 # EDIT: where the ingress controller's pods are.
      - FLASHMALL_METRICS_LISTEN=0.0.0.0:9090
      - FLASHMALL_LOG_FORMAT=json
