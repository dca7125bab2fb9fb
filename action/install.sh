#!/bin/bash
# Installs classwise from this checkout, in a virtual environment of its own.
# Its step in action.yml sets the variables in capitals.
set -eo pipefail

# In a container, a Python that was set up does not find its own library.
if [[ $PYTHON_SET_UP ]]; then
  export LD_LIBRARY_PATH=${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
venv=$(mktemp -d "$RUNNER_TEMP/classwise-venv-XXXXXX")
# -I keeps the job's own modules from standing in for venv and pip.
"$PYTHON" -I -m venv "$venv"
"$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
printf '%s\n' "classwise=$venv/bin/classwise" "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
