#!/usr/bin/env bash
# usage: find_benchmark COLLECTIVE TYPE FROM TO FACTOR
# OSU's benchmark if it is on PATH and can make the call, and otherwise the one below.
# shellcheck disable=SC2034,SC2154
find_benchmark() {
  local osu
  if [[ $1 != reduce-scatter && $2 == float32 && $5 == 2 ]] && osu=$(command -v "osu_${1/broadcast/bcast}"); then
    benchmark=("$osu" -m "$3:$4")
    return
  fi
  if [[ ! ${is_built:-} ]]; then
    benchmark_source >"$dir/benchmark.c"
    "${MPICC:-$(program_of_library mpicc)}" -O2 -o "$dir/benchmark" "$dir/benchmark.c" ||
      stop "cannot compile $dir/benchmark.c; put mpicc on PATH, or name it in MPICC"
    is_built=1
  fi
  benchmark=("$dir/benchmark" "$library" "$ranks" "$@")
}
