#!/bin/sh
# A linker that refuses bitcode, and counts its runs.
set -eu
for word in "$@"; do
  case $word in
    */rustlib/*) ;;
    *.o | *.rlib | *.a)
      if readelf --file-header "$word" 2>&1 | grep -q -i -e bitcode -e 'not an ELF'; then
        echo "$word holds bitcode" >&2
        exit 1
      fi ;;
  esac
done
echo linked >> "$(dirname "$0")/linked"
exec cc "$@"
