# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Sourced by the scripts beside it, which then run in the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "There is no sudo here; do that as root, then run this again" >&2
    return 1
  fi
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

apt_install() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Installs those of the given Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so make sure that you have the equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq && apt_install "${missing[@]}"
}

prepare_to_build() {
  install_packages build-essential cmake ninja-build pkg-config gnuradio gnuradio-dev \
    libboost-dev libcppunit-dev libdlpack-dev libfftw3-dev libfmt-dev libgdal-dev libgmp-dev \
    libhdf5-dev libsoapysdr-dev libspdlog-dev libtbb-dev libvolk2-dev nlohmann-json3-dev \
    libcfitsio-dev pybind11-dev zlib1g-dev gir1.2-gtk-3.0 \
    python3-{dev,h5py,matplotlib,numpy,packaging,pytest,tqdm,venv,yaml}

  # NVIDIA's packages do not put nvcc on PATH.
  if [[ -x /usr/local/cuda/bin/nvcc ]]; then
    PATH=$PATH:/usr/local/cuda/bin
  fi
}

# make_venv FOLDER REQUIREMENT...: a virtual environment, remade when the requirements change.
make_venv() {
  local folder=$1
  shift
  [[ $(cat "$folder/requirements" 2>/dev/null) == "$*" ]] && return
  /usr/bin/python3 -m venv --clear "$folder" &&
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@" &&
    echo "$*" >"$folder/requirements"
}

# Debian has none, so without micromamba its tests are skipped.
install_psrchive() {
  [[ -x build/psrchive/bin/pat ]] || ! command -v micromamba >/dev/null ||
    micromamba create --quiet --yes --prefix "$PWD/build/psrchive" --override-channels \
      --channel conda-forge psrchive=2025.08.21
}

# Other people's programs, which the tests compare ours with. blimpy imports pkg_resources.
prepare_to_test() {
  make_venv build/readers blimpy your 'setuptools<81' &&
    make_venv build/baseband baseband pint-pulsar==1.1.8 && install_psrchive &&
    install_packages python3-gdal python3-scipy openmpi-bin xvfb xauth chromium fonts-dejavu-core \
      wsjtx
}

prepare_to_lint() {
  # Before version 22, clang-tidy spends most of its time in other libraries' headers.
  local tool
  for tool in clang-format clang-tidy-22; do
    command -v $tool >/dev/null || install_packages $tool
  done
  make_venv build/lint ruff==0.17.8 mypy==2.5.0
}

# One job a core, but no more than fit in memory: a compiler can take 2 GiB.
parallel_jobs() {
  local cores kib cgroup_bytes fit
  cores=$(nproc)
  kib=$(awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo)
  cgroup_bytes=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $cgroup_bytes =~ ^[0-9]+$ ]] && ((cgroup_bytes / 1024 < kib)); then
    kib=$((cgroup_bytes / 1024))
  fi
  fit=$((kib / (2 * 1024 * 1024)))
  echo $((fit < 1 ? 1 : fit < cores ? fit : cores))
}
