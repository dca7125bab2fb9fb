#!/bin/bash
# Turns the action's inputs into one call of `classwise report`, and says whether the gate passed.
# Its step in action.yml sets the variables in capitals.
set -eo pipefail

folder=$(mktemp -d "$RUNNER_TEMP/classwise-XXXXXX")
# An artifact is named after its file, and no two in a workflow run may share a name.
report=$folder/${folder##*/}
arguments=(--output "$report.html" --output "$report.md" --output "$report.json")
if [[ $BASELINE ]]; then arguments+=(--baseline=main "--against=main=$BASE:$BASELINE"); fi

while read -r option; do
  if [[ $option =~ ^(--[a-z-]+)[[:space:]]+(.*) ]]; then
    arguments+=("${BASH_REMATCH[1]}=${BASH_REMATCH[2]}")
  elif [[ $option ]]; then
    arguments+=("$option")
  fi
done <<< "$OPTIONS"

while read -r rule; do
  if [[ $rule ]]; then arguments+=("--require=$rule"); fi
done <<< "$RULES"

case $FAIL_ON_REGRESSION in
  true) arguments+=(--fail-on-regression) ;;
  false) arguments+=(--no-fail-on-regression) ;;
  "") ;;
  *) echo "::error::fail-on-regression must be true or false."; exit 2 ;;
esac

arguments+=(--)
while read -r run; do
  if [[ $run ]]; then arguments+=("$run"); fi
done <<< "$RUNS"

# The runner obeys commands in a log, and the name of a class could spell one.
resume=${folder##*/}-$RANDOM$RANDOM
echo "::stop-commands::$resume"
status=0
"$CLASSWISE" report "${arguments[@]}" 2>&1 || status=$?
echo "::$resume::"

# A failed gate waits for the last step, so that the report is published first.
case $status in
  0) passed=true ;;
  1) passed=false ;;
  *) exit "$status" ;;
esac
printf '%s\n' "passed=$passed" "html=$report.html" "markdown=$report.md" "json=$report.json" >> "$GITHUB_OUTPUT"
