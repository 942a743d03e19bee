# Programs that run other commands. `runs` says which; each is then judged, and
# seen by guards, in its own right. `read_only` is about the wrapper alone.
version: 1

commands:
  - id: env
    program: env
    options: {in_order: true, with_value: [-u, --unset, -C, --chdir, -S, --split-string, -a, --argv0]}
    runs: >-
      cmd.has('-S', '--split-string')
      ? cmd.script('bash', 'env ' + cmd.args.filter(arg, !(arg in ['-S', '--split-string'])).join(' '))
      : cmd.command(0).in_dir(cmd.value('-C', '--chdir'))
    read_only: true
    examples:
      read_only: [env, env -u HOME LANG=C ls, "env -S 'ls -l'"]
      persistent: [env A=1 rm x, "env -S 'rm x'", env -S sort -o a, env -Srm x]

  - id: command
    program: [command, builtin, exec]
    options: {in_order: true, with_value: [-a]}
    runs: "cmd.has('-v', '-V') ? [] : cmd.command(0)"
    read_only: true
    examples:
      read_only: [command -v rm, command ls]
      persistent: [command rm x]

  - id: timeout
    program: timeout
    options: {in_order: true, with_value: [-s, --signal, -k, --kill-after]}
    runs: cmd.command(1)
    read_only: true
    examples:
      read_only: [timeout -k 1 5 ls]
      persistent: [timeout 5 rm x]

  - id: nice
    program: nice
    options: {in_order: true, with_value: [-n, --adjustment]}
    runs: cmd.command(0)
    read_only: true
    examples:
      read_only: [nice -n 5 ls]
      persistent: [nice rm x]

  - id: time
    program: time
    options: {in_order: true, with_value: [-f, --format, -o, --output]}
    runs: cmd.command(0)
    read_only: "!cmd.has('-o', '--output')"
    examples:
      read_only: [/usr/bin/time -v ls]
      persistent: [/usr/bin/time -o log ls]

  # nohup may write nohup.out, so it is unwrapped but never read-only.
  - id: nohup
    program: nohup
    options: {in_order: true}
    runs: cmd.command(0)
    examples:
      persistent: [nohup ls]

  - id: sudo
    program: sudo
    options:
      in_order: true
      with_value: [-u, --user, -g, --group, -p, --prompt, -C, --close-from, -D, --chdir, -T, --command-timeout]
    runs: cmd.command(0).in_dir(cmd.value('-D', '--chdir'))
    read_only: cmd.sub != '' && cmd.only('-u', '--user', '-g', '--group', '-n', '--non-interactive', '-E', '-H')
    examples:
      read_only: [sudo -u web ls]
      persistent: [sudo rm x, sudo -e cat]

  - id: xargs
    program: xargs
    options:
      in_order: true
      with_value: [-a, --arg-file, -d, --delimiter, -E, -I, -L, -n, --max-args, -P, --max-procs, -s, --max-chars]
      optional_value: [-e, -i, -l]
    runs: "cmd.command(0).fed(cmd.has('-I', '-i', '--replace') ? (cmd.value('-I', '-i', '--replace') == '' ? '{}' : cmd.value('-I', '-i', '--replace')) : '')"
    read_only: true
    examples:
      read_only: ["ls | xargs wc -l", "ls | xargs -I % cat %"]
      persistent: ["ls | xargs rm", "ls | xargs -I % %"]

  - id: nested-bash
    program: [bash, sh, dash, zsh]
    options: {in_order: true, with_value: [-o, -O, --rcfile, --init-file]}
    runs: >-
      cmd.has('-c') ? cmd.script('bash', cmd.operand(0))
      : cmd.input != '' && (cmd.has('-s') || cmd.sub in ['', '-']) ? cmd.script('bash', cmd.input) : []
    read_only: cmd.has('-c', '--version') && !cmd.has('-k', '--rcfile', '--init-file')
    examples:
      read_only: ["bash -lc 'ls | wc -l'"]
      persistent: ["sh -c 'rm x'", bash build.sh, 'bash -c "$job"']

  - id: eval
    program: eval
    runs: cmd.script('bash', cmd.args.join(' '))
    read_only: true
    examples:
      read_only: [eval ls]
      persistent: [eval rm x, 'eval "$job"']
