# Every built-in whitelist of shell commands.
version: 1
extends:
  - builtin:shell/builtins
  - builtin:shell/wrappers
  - builtin:shell/core
  - builtin:shell/git
