# shellcheck shell=bash
# What TestManualCommandsRun puts before the commands of each page of the manual.
set -euo pipefail

server=
stop_server() {
  [ -z "$server" ] || { kill "$server" && wait "$server"; }
  server=
}
trap stop_server EXIT

# A server goes to the background, in place of the one before it.
start_server() {
  stop_server
  : >.address
  "$(type -P dashboard)" "$@" >.address 2>.log &
  server=$!
  until grep -q '^Parascope is at' .address; do
    kill -0 "$server" || { server=; cat .log; return 1; }
    sleep 0.05
  done
}

# A page that starts no server of its own has the demo. Its subshells cannot start one, as they could not stop it.
need_server() {
  [ -n "$server" ] || [ "$BASH_SUBSHELL" != 0 ] || start_server serve --demo
}

dashboard() {
  case "$1 ${2-}" in
    serve*) start_server "$@" ;;
    "user add" | "user reset") command dashboard "$@" <<<"a reader's own password" ;;
    push*) need_server && command dashboard "$@" ;;
    # The stand-in models may break a rule, which is status 1. Every error is 2.
    gate*) need_server && { command dashboard "$@" || [ $? = 1 ]; } ;;
    *) command dashboard "$@" ;;
  esac
}

curl() { need_server && command curl --silent --show-error --fail-with-body "$@"; }

# CI runs these targets itself, and this test is part of one of them.
make() {
  [[ $1 =~ ^(build|dist|test|lint)$ ]] || { echo "CI does not run 'make $1': mark its block as not run" >&2; return 1; }
  command make --dry-run --directory "$REPOSITORY" "$@" >/dev/null
}
