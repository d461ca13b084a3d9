#!/bin/sh
# Runs an AArch64 program under QEMU, such that the programs that it starts can be AArch64 ones too, whatever their environment.
# The kernel is told of QEMU and of the libraries in a private namespace, which takes Linux 6.7 and changes nothing outside.
set -eu

# The start of an ELF header, then at byte 18 the machine.
header='\x7fELF\x02\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xb7\x00'
mask='\xff\xff\xff\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff'
exec unshare --user --map-root-user --mount sh -euc '
  mount -t overlay overlay -o lowerdir=/lib/:/usr/aarch64-linux-gnu/lib /lib/
  mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
  printf %s "$0" > /proc/sys/fs/binfmt_misc/register
  exec "$@"' ":qemu-aarch64:M::$header:$mask:$(command -v qemu-aarch64):P" "$@"
