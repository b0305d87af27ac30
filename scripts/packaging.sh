#!/usr/bin/env bash
# Install this tree as a user would, from a wheel and from a git URL, each into a new venv with no
# extras. From outside the checkout, each must repair the demo's project and grade a client.
#
# PYTHON names the interpreter.
set -euo pipefail
unset PYTHONDONTWRITEBYTECODE PYTHONPATH
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# A repository of its own, so that changes which are not yet committed are tested too.
git init --quiet --bare repository
git=(git --git-dir=repository --work-tree="$checkout" -c user.name=test -c user.email=test@invalid)
"${git[@]}" add --all
"${git[@]}" commit --quiet --no-verify --no-gpg-sign --message "The tree under test"
url=git+file://$scratch/repository
cp -r "$checkout/examples" .

pip() { venv/bin/python -m pip --quiet --disable-pip-version-check "$@"; }

for source in wheel git; do
    "${PYTHON:-python3}" -m venv --clear venv
    if [[ $source == wheel ]]; then
        pip wheel --no-deps "$url"
        pip install --no-compile nod_agent-*.whl
    else
        pip install --no-compile "$url"
    fi
    venv/bin/python examples/demo.py | tail -n 1
    venv/bin/nod check-client --scenario minimal -- \
        "$scratch/venv/bin/python" examples/reference_client.py '{agent}' | tail -n 1
    echo "ok: from the $source install, on $(venv/bin/python --version)"
done
