apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: flashmall
spec:
  tls:
    - hosts: [shop.example.com] # EDIT
      secretName: flashmall-tls
  rules:
    - host: shop.example.com # EDIT
      http:
        paths:
          # An exact match wins over a prefix of the same length.
          - {path: /api/v1/offers, pathType: Exact, backend: {service: {name: flashmall-shop, port: {name: http}}}}
          - {path: /api/v1/offers, pathType: Prefix, backend: {service: {name: flashmall-sale, port: {name: http}}}}
          - {path: /api/v1/claims, pathType: Prefix, backend: {service: {name: flashmall-sale, port: {name: http}}}}
          - {path: /, pathType: Prefix, backend: {service: {name: flashmall-shop, port: {name: http}}}}
