services:
  treeline:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: full
    image: treeline:full
    ports:
      - "127.0.0.1:8080:8080"
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 3g
    # Longer than the deadline of a request.
    stop_grace_period: 130s
    restart: unless-stopped
