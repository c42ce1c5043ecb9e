#!/usr/bin/env bash
# A compiler launcher for precompiled headers. It writes OUTPUT.sum, a hash of the headers that were read.
# ccache hashes that file in place of the precompiled header, whose bytes differ each time that it is built.
set -euo pipefail
"$@"

while (($# > 0)); do
  case $1 in
    -MF) depfile=$2 ;;
    -o) output=$2 ;;
  esac
  shift
done
sed -e '1s/^[^:]*://' -e 's/\\$//' "$depfile" | xargs cat | sha256sum >"$output.sum"
