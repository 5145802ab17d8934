#!/usr/bin/env bash
# shellcheck disable=SC2154
stop() {
  echo "error: $*" >&2
  exit 2
}

# Debian installs several MPI libraries side by side, as mpicc.mpich and mpicc.openmpi.
program_of_library() {
  local path
  path=$(command -v "$1") && [[ -x $path.$library ]] && echo "$path.$library" || echo "$1"
}

find_launcher() {
  launcher=${LAUNCHER:-${SLURM_JOB_ID:+srun}}
  launcher=${launcher:-$(program_of_library mpirun)}
  command -v "$launcher" >/dev/null || stop "$launcher is not on PATH; name the launcher in LAUNCHER"
  read -ra launch_flags <<<"${LAUNCH_FLAGS:-}"
  if [[ ${launcher##*/} == srun ]]; then
    dialect=slurm
  elif [[ $library == openmpi || ($library != mpich && $("$launcher" --version 2>&1) =~ Open\ ?(MPI|RTE)) ]]; then
    dialect=openmpi
  else
    dialect=hydra
  fi
}

# Sets `launch` for the job of `nodes`, `ranks` and any `hosts`. Only Open MPI must be told to pass the variables on.
find_flags() {
  local each=$(((ranks + nodes - 1) / nodes)) variable
  case $dialect in
    slurm) launch=(--nodes="$nodes" --ntasks="$ranks" --ntasks-per-node="$each" ${hosts:+--nodelist="$hosts"}) ;;
    hydra) launch=(-n "$ranks" -ppn "$each" ${hosts:+-hosts "$hosts"}) ;;
    openmpi)
      launch=(-n "$ranks" --map-by "ppr:$each:node" ${hosts:+--host "${hosts//,/:$each,}:$each"})
      for variable in "$@" ${LD_LIBRARY_PATH:+LD_LIBRARY_PATH}; do
        [[ $variable == OMPI_MCA_* ]] || launch+=(-x "$variable")
      done
      ;;
  esac
  launch=("$launcher" "${launch[@]}" "${launch_flags[@]}")
}

# Whether a log has times, and the last rank among any that it lists.
is_whole() {
  grep -Eq '^[0-9:| ]*[0-9] .*[0-9]\.[0-9]|&&&& PERF' "$1" &&
    { ! grep -q ' Rank .* Pid ' "$1" || grep -Eq " Rank +$((ranks - 1)) " "$1"; }
}

# usage: run NAME KEYS VARIABLE=VALUE...
# Times the last find_benchmark, unless its log is there. KEYS describe it in the manifest.
run() {
  local log=$1.$repeat.log keys=$2 failed=$dir/$1.$repeat.failed
  shift 2
  if [[ ! -e $dir/$log ]]; then
    echo "$log" >&2
    find_flags "$@"
    if env "$@" timeout --foreground -k 10 "${TIME_LIMIT:-900}" "${launch[@]}" "${benchmark[@]}" \
      </dev/null >"$failed" 2>&1 && is_whole "$failed"; then
      mv "$failed" "$dir/$log"
    else
      echo "warning: this failed, and $failed has its output:" "$@" "${launch[@]}" "${benchmark[@]}" >&2
      return
    fi
  fi
  grep -qF "{file: $log," "$dir/logs.yaml" ||
    echo "  - {file: $log, nodes: $nodes, ranks: $ranks, ${hosts:+hosts: \"$hosts\", }$keys}" >>"$dir/logs.yaml"
}

main() {
  (($# == 1)) || stop "name one folder for the logs, as in: bash $0 logs"
  mkdir -p -- "$1" && dir=$(CDPATH='' cd -- "$1" && pwd) || exit 2
  [[ -e $dir/logs.yaml ]] || echo "$manifest_head" >"$dir/logs.yaml" || exit 2
  [[ $(head -1 "$dir/logs.yaml") == "${manifest_head%%$'\n'*}" ]] ||
    stop "$dir holds the logs of another job; name a new folder"
  [[ ! $rules || -e $dir/rules ]] || cp -- "$rules" "$dir/rules" || exit 2
  find_launcher
  trap 'exit 130' INT TERM
  for ((repeat = 1; repeat <= repeats; ++repeat)); do all_runs; done
  local failures=("$dir"/*.failed)
  echo "The manifest is $dir/logs.yaml" >&2
  [[ -e ${failures[0]} ]] || return 0
  echo "error: ${#failures[@]} of the runs failed; run this script again to try only those" >&2
  return 3
}
