# A whitelist of a dozen rules: the baseline that BenchmarkPacks sets the built-in packs against.
version: 1
extends: []
tools:
  - {id: bash, when: call.tool == 'bash', shell: bash}
counters:
  - id: writes
    when: call.persistent && !sandbox.confined && !turn.released
    tiers:
      - {id: remind, when: count <= 10, message: "Keep to what was asked. (change {{count}}/10: {{call.tool}})"}
      - {id: stop, when: count > 10, message: "Stop and report. (change {{count}}: {{call.tool}})"}
escalations:
  - {id: leaves-sandbox, when: call.leaves_sandbox}
commands:
  - {id: builtins, program: [cd, echo, printf, pwd, test, "true"], read_only: true}
  - {id: readers, program: [cat, cut, diff, grep, head, ls, tail, tr, wc], read_only: true}
  - {id: sort, program: sort, options: {with_value: [-k, -t, -o]}, read_only: "!cmd.has('-o', '--output')"}
  - {id: uniq, program: uniq, read_only: size(cmd.operands) <= 1}
  - {id: rg, program: rg, read_only: "!cmd.has('--pre')"}
  - {id: sed, program: sed, read_only: "cmd.only('-n') && cmd.sub.matches('^[0-9,]+p$')"}
  - {id: find, program: find, options: {style: words}, read_only: "!cmd.has('-delete', '-exec', '-fprint')"}
  - {id: xargs, program: xargs, options: {in_order: true}, runs: "cmd.command(0).fed('')", read_only: true}
  - {id: timeout, program: timeout, options: {in_order: true}, runs: cmd.command(1), read_only: true}
  - id: git
    program: git
    options: {before_sub: [-C, -c]}
    read_only: cmd.sub in ['status', 'log', 'show', 'diff', 'blame'] && !cmd.has('--output', '--ext-diff')
  - {id: other-folder, persistent: "cmd.folder != '' && !(cmd.folder in ['/bin', '/usr/bin'])"}
  - {id: path, persistent: "'PATH' in cmd.env"}
