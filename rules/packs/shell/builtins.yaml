# What holds for every command, and the shell's own commands.
version: 1

vars:
  # A program named by a path elsewhere is not the one that its rule describes.
  bin_folders: [/bin, /sbin, /usr/bin, /usr/sbin, /usr/local/bin, /usr/local/sbin, /opt/homebrew/bin]
  # Variables that change which code a reader runs.
  unsafe_variables: >-
    ^(PATH|BASH_ENV|ENV|PS4|SHELLOPTS|BASHOPTS|(LD|DYLD)_.*|(.*_)?(PAGER|EDITOR)|GIT_(EXTERNAL_DIFF|EXEC_PATH|SSH.*|ASKPASS|CONFIG.*|TRACE.*))$

defs:
  sets_unsafe_variable: cmd.env.exists(name, name.matches(vars.unsafe_variables))

commands:
  # The commands in a function's body are judged in their own right.
  - id: assignments-and-functions
    read_only: cmd.kind in ['bare', 'function']
    examples:
      read_only: ["name=x", "show() { ls; }; show"]
      persistent: ["> empty.txt", "tidy() { rm x; }; tidy"]

  - id: other-program-of-that-name
    persistent: (cmd.folder != '' && !(cmd.folder in vars.bin_folders)) || (cmd.kind == 'function' && cmd.listed)
    examples:
      read_only: [/usr/bin/wc -l a]
      persistent: [./wc -l a, "wc() { :; }; wc"]

  - id: unsafe-variable
    persistent: size(cmd.env) > 0 && defs.sets_unsafe_variable
    examples:
      read_only: [LANG=C ls]
      persistent: ["PATH=. ls", "export LD_PRELOAD=./x.so; ls"]

  - id: shell-builtins
    program: [":", "[", test, "true", "false", echo, printf, cd, pushd, popd, dirs, pwd, export, declare, typeset, local,
      readonly, unset, read, mapfile, readarray, shift, return, exit, break, continue, wait, type, getopts, jobs, help]
    read_only: true
    examples:
      read_only: ["cd src && pwd", "[ -f a ] && echo yes"]
      persistent: ["echo a > b"]

  # -k turns any argument that looks like an assignment into one.
  - id: set
    program: set
    read_only: "!cmd.has('-k') && !('keyword' in cmd.operands)"
    examples:
      read_only: [set -euo pipefail]
      persistent: [set -k]
