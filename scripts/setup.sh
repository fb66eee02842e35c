# shellcheck shell=bash
# Installs whatever is missing, and says what. Sourced by the scripts beside it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

die() {
  echo "error: $*" >&2
  exit 2
}

# Runs a command that writes to the path $1, with sudo if that is needed.
as_root() {
  if [ -w "$1" ]; then
    "${@:2}"
  elif command -v sudo >/dev/null; then
    sudo "${@:2}"
  else
    die "there is no sudo, so run this as root and try again: ${*:2}"
  fi
}

install_packages() {
  local package missing=()
  if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu, so assuming that you have the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt-get: ${missing[*]}"
  as_root /var/lib/dpkg apt-get update -qq
  as_root /var/lib/dpkg env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# AVR has no prebuilt `core`, so the firmware's build compiles it from rustc's own sources.
install_rust_src() {
  local rustlib version staging
  rustlib="$(rustc --print sysroot)/lib/rustlib"
  [ ! -d "$rustlib/src/rust/library/core" ] || return 0
  version=$(rustc --version | cut -d' ' -f2)
  if command -v micromamba >/dev/null; then
    echo "Installing with micromamba: rust-src $version"
    staging=$(mktemp -d)
    if micromamba create -y -q -p "$staging/env" -c conda-forge --no-deps "rust-src=$version"; then
      as_root "$rustlib" cp -RL "$staging/env/lib/rustlib/src" "$rustlib/"
    fi
    rm -rf "$staging"
    [ ! -d "$rustlib/src/rust/library/core" ] || return 0
  fi
  install_component rust-src
}

install_component() {
  command -v rustup >/dev/null || die "$1 for $(rustc --version) is missing, and there is no rustup to add it"
  echo "Installing with rustup: $1"
  rustup component add "$1"
}

# Installs the tools for the pages' lints and tests. They must run on Debian 12's Node 18, so
# package.json holds Playwright at 1.61, and npm refuses any package that needs a newer Node.
install_node_modules() {
  command -v node >/dev/null || install_packages nodejs
  command -v npm >/dev/null || install_packages npm
  [ ! harness/web/node_modules/.package-lock.json -nt harness/web/package-lock.json ] || return 0
  echo "Installing with npm: what package.json lists"
  npm ci --prefix harness/web --engine-strict --no-audit --no-fund
}

# Installs Python packages in an environment of their own in the target folder, and sets `python_tools`
# to the folder of its programs.
install_python_packages() {
  local venv package missing=()
  venv=$(realpath -m "${CARGO_TARGET_DIR:-target}/python")
  python_tools=$venv/bin
  # An environment's programs name its path, so one that was moved is made again.
  if ! grep -qsxF "$venv" "$venv/installed"; then
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    python3 -m venv --clear "$venv"
    echo "$venv" >"$venv/installed"
  fi
  for package in "$@"; do
    grep -qxF "$package" "$venv/installed" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with pip: ${missing[*]}"
  "$python_tools/pip" install --quiet --disable-pip-version-check "${missing[@]}"
  printf '%s\n' "${missing[@]}" >>"$venv/installed"
}

command -v cargo >/dev/null || die "cargo is missing: install Rust from https://rustup.rs"
install_packages gcc libc6-dev make pkg-config gcc-avr avr-libc binutils-avr \
  libclang-dev libelf-dev libzstd-dev zlib1g-dev
install_rust_src

if [[ "${CARGO_TARGET_DIR:-$PWD}" == *" "* ]]; then
  CARGO_TARGET_DIR="${XDG_CACHE_HOME:-$HOME/.cache}/avrig-target"
  [[ "$CARGO_TARGET_DIR" != *" "* ]] || CARGO_TARGET_DIR="/var/tmp/avrig-target-$(id -u)"
  export CARGO_TARGET_DIR
  echo "simavr cannot be built under a path with a space, so building in $CARGO_TARGET_DIR"
fi
