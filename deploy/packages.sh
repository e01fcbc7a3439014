# Sourced by the scripts that set mailaudit up.

# install_packages NAME...: installs those of these Debian packages that are missing.
install_packages() {
    local missing=() name as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "Please install your system's equivalent of: $*" >&2
        return 1
    fi
    for name in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
        command -v sudo >/dev/null || { echo "Please run as root: apt-get install ${missing[*]}" >&2; return 1; }
    fi
    echo "Installing ${missing[*]}" >&2
    # Two calls may run side by side, and apt would refuse the second.
    "${as_root[@]}" flock /etc/apt apt-get update -qq
    "${as_root[@]}" flock /etc/apt env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# install_mailaudit PIP-ARGUMENT...: makes .venv in the current directory, and installs into it.
install_mailaudit() {
    local python=${PYTHON:-python3}
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        echo "mailaudit needs Python 3.11 or later. Install it, or name it in PYTHON." >&2
        return 1
    fi
    "$python" -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    [[ -x .venv/bin/pip ]] || "$python" -m venv .venv
    install_annoy || echo "Annoy could not be built, so mailaudit will search exactly. That is slower only in very large accounts." >&2
    echo "Installing mailaudit into $PWD/.venv" >&2
    .venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

# install_annoy: builds the neighbour index of large accounts into .venv.
install_annoy() {
    # Its own flags have -ffast-math, with which Clang 17 and later build an index that answers wrongly.
    local flags=-O3,-std=c++14,-fpermissive,-DANNOYLIB_MULTITHREADED_BUILD
    [[ $(uname -sm) != "Linux x86_64" ]] || flags+=,-march=native
    .venv/bin/python -c 'import annoy' 2>/dev/null && return
    command -v "${CXX:-c++}" >/dev/null || install_packages g++ || return
    [[ -f $(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] || install_packages python3-dev || return
    echo "Building Annoy, the neighbour index of large accounts" >&2
    # A cached or published build would have the other flags.
    ANNOY_COMPILER_ARGS=$flags .venv/bin/pip install --quiet --no-cache-dir --no-binary annoy 'annoy>=1.17.3' >.venv/annoy.log 2>&1
}
