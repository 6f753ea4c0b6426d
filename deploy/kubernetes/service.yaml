apiVersion: v1
kind: Service
metadata:
  name: treeline
spec:
  selector:
    app.kubernetes.io/name: treeline
  ports:
    - name: http
      port: 80
      targetPort: http
