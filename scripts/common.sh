# shellcheck shell=bash
# Shared by the scripts: installing packages and building targets. Progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034 # used by the scripts that source this
build_packages=(
  ca-certificates ccache dpkg-dev file ninja-build pkg-config postgresql
  libboost1.81-dev libboost-url1.81-dev libcli11-dev libdeflate-dev libfmt-dev libicu-dev libpq-dev libpqxx-dev
  libpsl-dev libre2-dev libsimdjson-dev libspdlog-dev libssl-dev libsystemd-dev libtomlplusplus-dev nlohmann-json3-dev
  node-d3 prometheus-cpp-dev publicsuffix scowl zlib1g-dev
)
# shellcheck disable=SC2034 # used by the scripts that source this
test_packages=(
  bind9-utils certspotter chromium libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev prometheus systemd
)
# shellcheck disable=SC2034 # used by the scripts that source this
sanitizer_packages=(clang-22 libclang-rt-22-dev llvm-22)

say() { printf '%s\n' "$*" >&2; }

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_install() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@" >&2 </dev/null
}

# Debian's package creates and starts a cluster for the whole machine, which weir does not use. It is told not to
# for the length of this installation.
install_postgres() (
  setting=/etc/postgresql-common/createcluster.d/weir-install.conf
  apt_install postgresql-common
  trap 'as_root rm -f "$setting"' EXIT
  as_root mkdir -p "$(dirname "$setting")"
  echo 'create_main_cluster = false' | as_root tee "$setting" >/dev/null
  apt_install postgresql
)

install_missing() {
  local package missing=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null || { ((EUID != 0)) && ! command -v sudo >/dev/null; }; then
    say "These Debian packages are needed, and installing them takes apt-get and root or sudo: ${missing[*]}"
    return 1
  fi
  say "Installing with apt$( ((EUID == 0)) || echo ', through sudo'): ${missing[*]}"
  as_root apt-get update >&2
  if [[ " ${missing[*]} " == *" postgresql "* ]]; then install_postgres; fi
  apt_install "${missing[@]}"
}

# The console's tests and linters.
install_node_modules() {
  command -v npm >/dev/null || { say "The tests need Node.js 26, with npm." && return 1; }
  [[ $root/node_modules/.package-lock.json -nt $root/package-lock.json ]] ||
    npm --prefix "$root" ci --engine-strict --ignore-scripts --no-audit --no-fund >&2
}

# get_build_directory PRESET: prints its binaryDir, as CMakePresets.json has it.
get_build_directory() {
  if [[ $1 == release ]]; then echo "$root/build"; else echo "$root/build-$1"; fi
}

# configure PRESET [CMAKE OPTION]...
configure() {
  local directory preset_hash stamp='' output fresh=()
  directory=$(get_build_directory "$1")
  # Ninja reruns CMake when a CMake file changes, but not when the preset or the options do.
  preset_hash=$(cat "$root/CMakePresets.json" "$root/cmake/clang.cmake" | sha256sum)
  [[ ! -f $directory/configured || ! -f $directory/build.ninja ]] || stamp=$(<"$directory/configured")
  [[ $stamp != "$preset_hash ${*:2}"* ]] || return 0
  # A toolchain file applies only to a new cache. The release preset has none, and keeps the user's settings.
  [[ $stamp == "$preset_hash"* || $1 == release ]] || fresh=(--fresh)
  command -v cmake >/dev/null || { say "Building needs GCC 16 and CMake 4.4; see docs/development.md." && return 1; }
  output=$(cmake -S "$root" "${fresh[@]}" --preset "$@") || { say "$output" && return 1; }
  echo "$preset_hash ${*:2}" >"$directory/configured"
}

# build PRESET TARGET...
build() {
  ninja -C "$(get_build_directory "$1")" -j "$(nproc)" "${@:2}" >&2
}

# run_suites PRESET 'SUITE...' [CTEST OPTION]...: builds and runs the suites. The suite "all" is every test.
run_suites() {
  local preset=$1 suites directory launcher=() selection=()
  read -ra suites <<<"$2"
  directory=$(get_build_directory "$preset")
  [[ $preset == ?san || ! " $2 " =~ \ (all|node)\  ]] || install_node_modules
  configure "$preset" -DWEIR_BUILD_TESTS=ON
  build "$preset" "${suites[@]/%/_tests}"

  [[ $2 == all ]] || selection=(--label-regex "^(${2// /|})\$")
  [[ ! " $2 " =~ \ (all|store|integration|faults)\  ]] || launcher=("$directory/with-shared-cluster")
  export LSAN_OPTIONS=print_suppressions=0:suppressions=$root/tests/support/leaks.txt
  export TSAN_OPTIONS=suppressions=$root/tests/support/races.txt
  # On a disk, a test with a dedicated Postgres server spends half its time in fsync.
  if (($(df --block-size=1G --output=avail /dev/shm | tail -n 1) >= 4)); then export TMPDIR=${TMPDIR:-/dev/shm}; fi
  # Daemon tests mostly wait, so there are more jobs than cores.
  "${launcher[@]}" ctest --test-dir "$directory" "${selection[@]}" --parallel "$(($(nproc) + 1))" \
    --output-on-failure --no-tests=error "${@:3}"
}
