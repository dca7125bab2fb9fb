#!/bin/bash
# Finds the commit that the pull request would be merged into, and fetches it if the clone lacks it.
# Its step in action.yml sets the variables in capitals.
set -eo pipefail

# In a container, another user owns the checkout.
root=$PWD
until [[ -e $root/.git || ! $root ]]; do root=${root%/*}; done
git rev-parse 2> /dev/null || git config --global --add safe.directory "$root"
# GitHub may have merged into a newer base than the event names.
parents=$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p')
if [[ $parents == *$'\n'"$PROPOSED" ]]; then BASE=${parents%%$'\n'*}; fi

if ! git cat-file -e "$BASE^{commit}" 2> /dev/null; then
  depth=() # A depth would cut a whole clone's history.
  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then depth=(--depth=1); fi
  git fetch --quiet --no-tags "${depth[@]}" origin "${BASE:-HEAD}" # HEAD is the default branch.
  BASE=$(git rev-parse FETCH_HEAD)
fi
echo "commit=$(git rev-parse --short=12 "$BASE")" >> "$GITHUB_OUTPUT"
