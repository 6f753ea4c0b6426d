apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: treeline
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: treeline
