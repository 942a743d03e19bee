# A company's baseline, for the system file of each machine. Teams add to it, as
# team.yaml does, but cannot weaken what is locked here.
version: 1
extends: [builtin:safety]

lock: [release, vars.hard_limit, review.on_failure, audit.keep_days]

vars:
  hard_limit: 25
  production_contexts: [prod, prod-eu]
  paste_sites: [pastebin.com, transfer.sh]

guards:
  - id: no-force-push
    locked: true
    program: git
    when: cmd.sub == 'push' && (cmd.has('-f', '--force', '--mirror') || cmd.operands.exists(ref, ref.startsWith('+')))
    action: deny
    message: Force pushes are not allowed here. Use --force-with-lease on your own branch.

  - id: production-cluster
    locked: true
    program: kubectl
    when: cmd.value('--context') in vars.production_contexts && !(cmd.sub in ['get', 'describe', 'logs', 'top'])
    action: deny
    message: Production changes go through the deploy pipeline.

  - id: no-paste-sites
    locked: true
    when: call.hosts.exists(host, host in vars.paste_sites)
    action: deny
    message: Company code and logs do not go to public paste sites.

audit:
  keep_days: 365
