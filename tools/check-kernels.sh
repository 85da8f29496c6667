#!/usr/bin/env bash
# Checks the vector loops at every width, here and as an Arm build under qemu-user.
set -euo pipefail
cd "$(dirname "$0")/../src/engine"
built=$(mktemp -d)
trap 'rm -rf "$built"' EXIT
build=(-std=c++17 -O2 -Wno-psabi -I. -include core/arithmetic.h ../../tools/native/kernels.cpp
  core/kernels*.cpp model/loops*.cpp boolean/ballot*.cpp)

g++ "${build[@]}" -o "$built/here"
aarch64-linux-gnu-g++ "${build[@]}" -static -o "$built/arm"
# This processor may lack the widest instructions, so their code is searched for fused arithmetic.
if objdump -d "$built/here" | grep -E 'vfn?m(add|sub)'; then exit 1; fi
"$built/here" | tee "$built/here.out"
qemu-aarch64 "$built/arm" | tee "$built/arm.out"
cmp "$built/here.out" "$built/arm.out"
