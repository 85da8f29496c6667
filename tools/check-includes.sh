#!/usr/bin/env bash
# Usage: tools/check-includes.sh [engine folder]
# Lists each include that goes against the engine's layers, and fails if there is one.
set -euo pipefail
cd "${1:-$(dirname "$0")/../src/engine}"

# What each folder may include besides itself and the C++ standard library.
declare -A allowed=(
  [core]=""
  [geometry]="core"
  [data]="core"
  [model]="core geometry data"
  [search]="core geometry data model"
  [test]="core geometry data model"
  [present]="core geometry data model"
  [methods]="core geometry data model search test present"
  [boolean]="core geometry data"
  [stream]="core"
)

status=0
refuse() {
  echo "$file:$line: $1"
  status=1
}

includes=$(grep -rnE --include='*.h' --include='*.cpp' '^\s*#\s*include' -- *)
while IFS=: read -r file line text; do
  folder=${file%%/*}
  header=${text#*[\"<]}
  header=${header%%[\">]*}
  if [[ ! -v allowed[$folder] ]]; then
    refuse "$folder is not a known layer"
  elif [[ -f $header && $header != *..* ]]; then
    [[ " $folder ${allowed[$folder]} " == *" ${header%%/*} "* ]] ||
      refuse "$folder may not include $header"
  # Standard headers have lower-case names with no extension, which no header of R or Rcpp has.
  elif [[ ! $header =~ ^([a-z_]+|immintrin\.h|sys/mman\.h)$ ]]; then
    refuse "$header is neither a standard header nor a path from the engine's folder"
  fi
done <<<"$includes"
exit "$status"
