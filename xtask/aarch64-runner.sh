#!/bin/sh
# Runs an AArch64 program under QEMU, such that the programs that it starts can be AArch64 ones too.
# The kernel is told of QEMU in a private namespace, which takes Linux 6.7 and changes nothing outside.
set -eu
export QEMU_LD_PREFIX="${QEMU_LD_PREFIX:-/usr/aarch64-linux-gnu}"
[ ! -e /proc/sys/fs/binfmt_misc/qemu-aarch64 ] || exec "$@"

# The start of an ELF header, then at byte 18 the machine.
header='\x7fELF\x02\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xb7\x00'
mask='\xff\xff\xff\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff'
exec unshare --user --map-root-user --mount sh -euc '
  mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
  printf %s "$0" > /proc/sys/fs/binfmt_misc/register
  exec "$@"' ":qemu-aarch64:M::$header:$mask:$(command -v qemu-aarch64):P" "$@"
