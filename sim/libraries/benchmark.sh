#!/usr/bin/env bash
# usage: find_benchmark PROGRAM ARGUMENTS...
# shellcheck disable=SC2034
find_benchmark() {
  local program
  program=$(command -v "$1") || stop "$1 is not on PATH; add the folder that holds the benchmarks"
  benchmark=("$program" "${@:2}")
}
