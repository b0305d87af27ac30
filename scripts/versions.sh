#!/usr/bin/env bash
# Run a short set of tests at one end of the versions that nod allows.
#
#   scripts/versions.sh newest [PYTEST ARGS]   conda-forge's newest Python, and the newest libraries
#   scripts/versions.sh lowest [PYTEST ARGS]   the lowest Python and libraries in pyproject.toml
#
# Each run resolves afresh, and installs into .versions/. It needs micromamba on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
    echo "versions: $*" >&2
    exit 1
}

case ${1:-} in
    newest) python=python resolution=highest ;;
    lowest)
        python=python=$(sed -n 's/^requires-python = ">=\(.*\)"$/\1/p' pyproject.toml)
        resolution=lowest-direct
        ;;
    *) fail "say newest or lowest." ;;
esac
command -v micromamba >/dev/null || fail "micromamba is needed, to install Python." \
    "Get it from your package manager, put it on PATH and run this again."

prefix=$PWD/.versions/$1
export UV_CACHE_DIR=$PWD/.versions/cache UV_PYTHON=$prefix/bin/python
mkdir -p .versions
echo "*" >.versions/.gitignore
rm -rf "$prefix"
micromamba create --quiet --yes --prefix "$prefix" \
    --override-channels --channel conda-forge "$python" pip
"$UV_PYTHON" -m pip install --quiet --disable-pip-version-check --root-user-action ignore uv
install=("$prefix/bin/uv" pip install --quiet --system-certs)
"${install[@]}" --resolution "$resolution" --upgrade --requirement pyproject.toml \
    --extra serve --extra postgres --editable .
"${install[@]}" hypothesis opentelemetry-sdk pyte pytest pytest-timeout pytest-xdist
"$UV_PYTHON" -V
"$prefix/bin/uv" pip tree --package nod-agent --depth 1

# As `testpaths`, the list gives way to any test file that the caller names.
"$UV_PYTHON" -m pytest -p no:cacheprovider \
    --override-ini "testpaths=$(grep -v '^#' tests/versions.txt | xargs)" "${@:2}"
