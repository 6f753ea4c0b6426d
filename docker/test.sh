#!/bin/bash
# Builds both images and calls the service in each, with buildah and no Docker engine. Run it as root.
# Unless a binary is given, the first stage's command runs on the host, on just the files that the stage copies.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
buildah=(buildah --root "$work/root" --runroot "$work/run" --storage-driver vfs)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT

mkdir "$work/build"
if [ $# = 1 ]; then
  cp "$1" "$work/build/treeline"
else
  export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
  python3 docker/build_stage.py "$work/source"
  (cd "$work/source" && ./build-static.sh "$work/build/treeline")
fi
sed '/^FROM .* AS build$/,/^$/d' docker/Dockerfile >"$work/Dockerfile"

for target in slim full; do
  "${buildah[@]}" bud --quiet --isolation chroot --format docker --build-context "build=$work/build" \
    --file "$work/Dockerfile" --target "$target" --tag "treeline:$target" . >/dev/null
  container=$("${buildah[@]}" from --pull=never "treeline:$target")
  inside=("${buildah[@]}" run --isolation chroot --env TREELINE_HOST=127.0.0.1 --env TREELINE_PORT=18099 "$container" --)
  "${inside[@]}" /treeline serve 2>"$work/log" &
  runner=$!
  for _ in {1..100}; do "${inside[@]}" /treeline health 2>/dev/null && break || sleep 0.1; done
  # The server is the innermost descendant of the buildah that started it.
  server=$runner
  while child=$(pgrep --newest --parent "$server"); do server=$child; done
  [ "$(ps -o uid= -p "$server")" -eq 65532 ]

  model=$([ "$target" = slim ] && echo en || echo en-masc)
  curl --silent --fail '127.0.0.1:18099/v1/parse/constituency?format=brackets' \
    -H 'Content-Type: application/json' -d "{\"model\": \"$model\", \"text\": \"We left.\"}" | grep '(VBD left)'
  kill -TERM "$server"
  server=
  wait "$runner"
done
"${buildah[@]}" images --format '{{.Name}}:{{.Tag}} {{.Size}}'
