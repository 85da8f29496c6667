#!/usr/bin/env bash
# Usage: tools/sanitize.sh address | thread | fuzz [seconds]
#   address  the tests and the random calls under AddressSanitizer and UBSan (g++)
#   thread   the engine under ThreadSanitizer (g++)
#   fuzz     the parsers of text, tables and saved streams under libFuzzer (clang++), side by side
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
checks=(-g -O1 -fno-omit-frame-pointer -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)

case "${1:-}" in
  address)
    sanitizers=-fsanitize=address,undefined,float-cast-overflow
    printf 'CXX17FLAGS = %s %s\nLDFLAGS = %s\n' "${checks[*]}" "$sanitizers" "$sanitizers" >"$scratch/Makevars"
    R_MAKEVARS_USER="$scratch/Makevars" Rscript -e \
      "source('tools/setup.R'); install_boxclust('.', '$scratch', '--no-test-load')"
    # R itself never frees much of what it allocates.
    export R_LIBS="$scratch" ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 NOT_CRAN=true
    LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)"
    export LD_PRELOAD BOXCLUST_SANITIZED=true
    Rscript -e "testthat::test_dir('tests/testthat', package = 'boxclust', load_package = 'installed', reporter = 'summary')"
    ;;
  thread)
    g++ -std=c++17 -Isrc/engine "${checks[@]}" -fsanitize=thread -pthread tools/native/threads.cpp src/engine/*/*.cpp src/engine/*/*/*.cpp -o "$scratch/threads"
    setarch -R "$scratch/threads"
    ;;
  fuzz)
    mkdir "$scratch"/{text,table,stream}
    printf 'a,b x y 0.5\r\n\nb: y;z\tx 1\n' >"$scratch/text/seed"
    printf 'Title\na,b,value\r\n"x ""y""",7,0.5\n# note\n"u\nv",-8,NA\n' >"$scratch/table/table"
    printf '%%%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 3\n' >"$scratch/table/matrix"
    cp tests/testthat/fixtures/*.stream "$scratch/stream"
    fuzz() {
      clang++ -std=c++17 -Isrc/engine "${checks[@]}" -fsanitize=fuzzer,address,undefined "tools/native/fuzz_$1.cpp" \
        src/engine/core/{box,team}.cpp "${@:3}" -o "$scratch/fuzz_$1"
      "$scratch/fuzz_$1" -max_total_time="$2" -max_len=2048 -timeout=5 "$scratch/$1" 2>&1 | tail -n 30
    }
    fuzz text "${2:-600}" src/engine/data/text_format.cpp &
    text=$!
    fuzz table "${2:-600}" src/engine/data/{rows,header,table}.cpp &
    fuzz stream "${2:-600}" src/engine/stream/*.cpp
    wait "$text" && wait $!
    ;;
  *)
    sed -n '2,5s/^# //p' "$0"
    exit 2
    ;;
esac
