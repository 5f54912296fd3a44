#!/bin/sh
# Runs one lit test from its runfiles folder.
exec "$SCYTALE_TOOLCHAIN/bin/python" "$SCYTALE_TOOLCHAIN/bin/lit" --verbose "$@"
