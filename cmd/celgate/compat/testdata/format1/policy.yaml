# A policy of format 1 that uses every key. It takes nothing from the built-in packs, which may change.
version: 1
extends: [base.yaml]
disable: [no-git]
lock: [review.mode, vars.limit]
sandbox: {default: danger-full-access}
audit: {keep_days: 0}
hosts: {gemini_asks: true}

vars:
  limit: 2
  word: confirm
  protected: [prod]
defs:
  names_protected: call.commands.exists(c, c.args.exists(a, a in vars.protected))
asserts:
  - vars.limit > 0

tools:
  - {id: shell, when: "call.tool == 'terminal'", shell: bash, arg: script, locked: true}
  - {id: pwsh, when: "call.tool == 'pwsh'", shell: powershell}
  - {id: save, when: "call.tool == 'save'", effect: persistent, writes: "[call.arg('path')]", shadow: false}

commands:
  - id: git
    program: git
    options:
      style: gnu
      exact: true
      in_order: false
      with_value: [--git-dir]
      optional_value: [--color]
      before_sub: [-C]
      flags: [--force]
      subcommands:
        log: {with_value: [--output]}
    read_only: cmd.sub in ['status', 'log']
    persistent: cmd.has('--output')
    prints_operands: cmd.sub == 'status'
    examples: {shell: bash, read_only: [git -C a status], persistent: [git push]}
    locked: true
  - {id: nice, program: nice, options: {in_order: true}, read_only: true, runs: cmd.command(0), shadow: false}
  - {id: copy, program: scp, writes: "[cmd.operands.last()]", hosts: "[cmd.operand(0)]"}
  - {id: list, program: Get-ChildItem, aliases: {gci: Get-ChildItem}, options: {style: powershell}, read_only: true}

guards:
  - {id: force, program: git, when: "cmd.has('--force')", action: deny, message: "Not {{cmd.text}}.", locked: true}
  - {id: protected, when: defs.names_protected, action: ask}
  - {id: env-file, when: "call.writes.exists(p, p.endsWith('.env'))", action: deny, shadow: true}

counters:
  - id: writes
    per: turn
    when: call.persistent && !turn.released
    reset_when: true
    locked: false
    shadow: false
    tiers:
      - {id: limit, when: count > vars.limit, action: ask, message: "This is change {{count}}."}
  - {id: saves, per: session, when: "call.tool == 'save'"}
  - {id: hourly, per: 1h, key: attrs.user, when: "'user' in attrs"}

release:
  - {id: word, when: message.says(vars.word), locked: true, shadow: false}

escalations:
  - {id: push, program: git, when: "cmd.sub == 'push' && call.leaves_sandbox", guidance: Mind the branch., locked: true, shadow: false}

probes:
  - {id: state, program: git, when: "cmd.sub == 'push'", kind: git, targets: "['.']", locked: true, shadow: false}

review:
  mode: enforce
  provider: vllm
  base_url: http://localhost:8000/v1
  model: scripted
  api_key_env: SAMPLE_KEY
  on_failure: ask
  on_deny: deny
  timeout: 100s
  attempt_timeout: 30s
  retry_delay: 1s
  concurrency: 2
  allow_when: verdict.risk == 'low'
  breaker_when: false
  extra_policy: Pushes to the shop are routine.
  allowed_hosts: [git.example.com]
  verify: false
  evidence_bytes: 20000
  reasoning_effort: low
  max_tokens: 500
  response_format: schema
  extra_body: {seed: 1}
  headers: {X-Team: shop}
  headers_env: {X-Trace: SAMPLE_TRACE}
