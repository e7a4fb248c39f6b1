# Sourced by demo and test: go to the project's root, make .venv if it is missing, and install
# the project into it with the extras in $EXTRAS.
cd "$(dirname "$0")/.."
if [ ! -d .venv ]; then
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python ""; do
        [ -n "$python" ] || { echo "This needs Python 3.11 or later." >&2; exit 1; }
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    "$python" -m venv .venv || { rm -rf .venv; exit 1; }
fi
PATH="$PWD/.venv/bin:$PWD/.venv/Scripts:$PATH"
echo "Installing into .venv" >&2
python -m pip install --quiet --disable-pip-version-check --editable ".$EXTRAS"
