#!/usr/bin/env bash
# Builds the package and installs into a prefix, from the build directory that it is given, and checks both.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cpack --config "$build/CPackConfig.cmake" -B "$work"
dpkg-deb --raw-extract "$work"/weir_*.deb "$work/root"
cd "$work/root"
for needed in libpq5 libpqxx libssl3 libsystemd0 postgresql ca-certificates; do grep -q "^Depends: .*$needed" DEBIAN/control; done
[[ $(stat -c %a etc/weir/weir.toml etc/weir/credentials | xargs) == '640 750' && ! -e usr/include ]]
[[ $(usr/bin/weir check --json --config etc/weir/weir.toml) == *'"domains":0'*'"state_dir":"/var/lib/weir"'* ]]
[[ $(ldd usr/bin/weir | grep -c "$PWD/usr/bin/../lib/weir/") == 2 ]]
[[ $(zcat usr/share/man/man1/weir.1.gz) == *'.SS weir findings list'*'min\-score'* ]]

unit=usr/lib/systemd/system/weir.service
grep -qx 'ExecStart=/usr/bin/weir run .*' $unit
systemd-analyze security --offline=true --threshold=20 "$PWD/$unit" | tail -n 1

# shellcheck source=/dev/null
source usr/share/bash-completion/completions/weir
COMP_WORDS=(usr/bin/weir findings list --min) COMP_CWORD=3
_weir
[[ ${COMPREPLY[*]} == --min-score ]]

cmake --install "$build" --prefix "$work/prefix" >/dev/null
grep -qx "ExecStart=$work/prefix/bin/weir run .*" "$work/prefix/lib/systemd/system/weir.service"
systemd-analyze verify --man=no "$work/prefix/lib/systemd/system/weir.service"
