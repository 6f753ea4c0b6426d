apiVersion: apps/v1
kind: Deployment
metadata:
  name: treeline
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: treeline
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: treeline
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service's name would set TREELINE_PORT to a URL.
      enableServiceLinks: false
      # The drain delay, and then the deadline of a request.
      terminationGracePeriodSeconds: 135
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: treeline
      containers:
        - name: treeline
          image: treeline
          env:
            - name: TREELINE_DRAIN_DELAY
              value: "5"
            - name: TREELINE_API_KEYS
              valueFrom:
                secretKeyRef:
                  name: treeline
                  key: api-keys
                  optional: true
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /health/ready
              port: http
            periodSeconds: 2
          livenessProbe:
            httpGet:
              path: /health/live
              port: http
            timeoutSeconds: 3
            failureThreshold: 6
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
            limits:
              cpu: "2"
              memory: 3Gi
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
