#!/usr/bin/env bash
# Install the outside programs that nod is tested against, and run them cut off from the network.
#
#   scripts/interop.sh [PYTEST ARGS]        install the tests' parts, then run tests/interop
#   scripts/interop.sh --install [PART...]  only install (default: the tests' parts)
#   scripts/interop.sh --run COMMAND...     run a command in isolation, with what is installed
#   scripts/interop.sh --online COMMAND...  the same, with your network and environment
#
# The tests' parts are python, conda, llama, neovim, npm, toad and model. The benchmarks' peers are
# dsh, opencode, deepagents, pydantic_ai and openai_agents, which are installed only by name.
#
# INTEROP_CACHE moves the installed parts from .interop/, so that checkouts can share them.
set -euo pipefail
cd "$(dirname "$0")/.."

python=$PWD/.venv/bin/python
lists=$PWD/tests/interop
peers=$PWD/benchmarks/peers
cache=$(realpath -m "${INTEROP_CACHE:-.interop}")

fail() {
    echo "interop: $*" >&2
    exit 1
}

[[ -x $python ]] || fail "there is no .venv; run 'make interop', which creates it."

# A part's folder is named for its list, so a changed list never disturbs another checkout's run.
fingerprint() { sha256sum | cut -c-12; }
declare -A folder=(
    [python]=$cache/python-$("$python" -VV | cat - "$lists/requirements.txt" | fingerprint)
    [conda]=$cache/conda-$(fingerprint <"$lists/conda.txt")
    [llama]=$cache/llama-$(fingerprint <"$lists/llama.txt")
    [neovim]=$cache/neovim-$(fingerprint <"$lists/neovim.txt")
    [npm]=$cache/npm-$(fingerprint <"$lists/package.json")
    [toad]=$cache/toad-$(fingerprint <"$lists/clients/toad.txt")
    [model]=$cache/model-$(fingerprint <scripts/interop_model.py)
    [opencode]=$cache/opencode-$(fingerprint <"$peers/opencode.json")
)
for list in "$peers"/*.txt; do
    part=$(basename "$list" .txt)
    folder[$part]=$cache/$part-$("$python" -VV | cat - "$list" | fingerprint)
done

from_pypi() {
    "$python" -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"
}

from_npm() {
    install conda
    mkdir "$1"
    cp "$2" "$1/package.json"
    (cd "$1" && PATH=${folder[conda]}/bin:$PATH npm install --no-audit --no-fund --loglevel=error)
}

install_python() { from_pypi "$1" "$lists/requirements.txt"; }
install_npm() { from_npm "$1" "$lists/package.json"; }
install_dsh() { from_pypi "$1" "$peers/dsh.txt"; }
install_opencode() { from_npm "$1" "$peers/opencode.json"; }
install_deepagents() { from_pypi "$1" "$peers/deepagents.txt"; }
install_pydantic_ai() { from_pypi "$1" "$peers/pydantic_ai.txt"; }
install_openai_agents() { from_pypi "$1" "$peers/openai_agents.txt"; }

from_conda() {
    command -v micromamba >/dev/null || fail "micromamba is needed, to install Node and Ollama." \
        "Get it from your package manager (for one, 'brew install micromamba'), or follow" \
        "'Micromamba Installation' in the Mamba manual. Put it on PATH and run this again."
    micromamba create --quiet --yes --prefix "$1" \
        --override-channels --channel conda-forge --file "$2"
}

install_conda() { from_conda "$1" "$lists/conda.txt"; }
install_llama() { from_conda "$1" "$lists/llama.txt"; }
install_neovim() { from_conda "$1" "$lists/neovim.txt"; }

install_toad() {
    install conda
    micromamba create --quiet --yes --prefix "$1" \
        --override-channels --channel conda-forge python=3.14 pip
    "$1/bin/python" -m pip install --quiet --requirement "$lists/clients/toad.txt"
}

install_model() {
    install python
    HF_HUB_DISABLE_TELEMETRY=1 "${folder[python]}/bin/python" scripts/interop_model.py "$1"
}

install() {
    local part
    for part; do
        [[ -v folder[$part] ]] || fail "there is no part '$part'; the parts are: ${!folder[*]}."
        [[ ! -e ${folder[$part]}/installed ]] || continue
        echo "interop: installing the $part part in ${folder[$part]}" >&2
        rm -rf "${folder[$part]}"
        "install_$part" "${folder[$part]}"
        # A refused download is tried again on the next run.
        [[ -e ${folder[$part]}/refused ]] || touch "${folder[$part]}/installed"
    done
}

install_under_lock() (
    (($#)) || set -- python conda llama neovim npm toad model
    mkdir -p "$cache"
    exec 9>"$cache/lock"
    flock 9
    install "$@"
)

places=(PATH="$PWD/.venv/bin:${folder[npm]}/node_modules/.bin:${folder[conda]}/bin:$PATH")
for part in "${!folder[@]}"; do
    places+=("INTEROP_${part^^}=${folder[$part]}")
done

isolate() {
    # Anyone but a privileged root needs a user namespace to own a network namespace.
    local unshare=(unshare --net)
    "${unshare[@]}" true 2>/dev/null || unshare+=(--map-root-user)
    "${unshare[@]}" true || fail "cannot make a network namespace." \
        "This needs Linux, util-linux's unshare, and either root or user namespaces."

    home=$(mktemp -d)
    trap 'rm -rf "$home"' EXIT
    # The environment starts empty, so that no key or proxy setting reaches an outside program.
    "${unshare[@]}" env -i \
        HOME="$home" LANG=C.UTF-8 TERM="${TERM:-dumb}" TMPDIR="${TMPDIR:-/tmp}" \
        DO_NOT_TRACK=1 OTEL_SDK_DISABLED=true OLLAMA_NO_CLOUD=1 NO_UPDATE_NOTIFIER=1 \
        HF_HUB_DISABLE_TELEMETRY=1 "${places[@]}" \
        "$python" scripts/interop_loopback.py "$@"
}

case ${1:-} in
    --install) install_under_lock "${@:2}" ;;
    --run) isolate "${2:?--run needs a command}" "${@:3}" ;;
    --online) env "${places[@]}" "${2:?--online needs a command}" "${@:3}" ;;
    *)
        install_under_lock
        # As `testpaths`, the folder gives way to any test file that the caller names.
        isolate python -m pytest --override-ini testpaths=tests/interop --timeout=900 "$@"
        ;;
esac
