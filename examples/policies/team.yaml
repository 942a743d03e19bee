# One team's layer on company.yaml. Raising hard_limit or disabling a locked
# guard here would be a load error.
version: 1
extends: [company.yaml]

vars:
  free_limit: 18

tools:
  - id: tracker-transitions
    when: call.tool.glob('mcp__tracker__transition*')
    effect: persistent

commands:
  - id: shipctl-read
    program: shipctl
    read_only: size(cmd.args) > 0 && cmd.args[0] in ['status', 'history']
    examples:
      read_only: [shipctl status, shipctl history --env staging]
      persistent: [shipctl --env status rollback]

guards:
  - id: migrations
    when: call.writes.exists(path, path.glob('**/migrations/*.sql'))
    action: ask
    message: A migration runs on every database. Show it to the user first.

  # On trial: the log shows what it would have stopped.
  - id: new-dependencies
    shadow: true
    program: npm
    when: cmd.sub in ['install', 'add'] && size(cmd.operands) > 1
    action: ask
    message: A new dependency needs a licence check.
