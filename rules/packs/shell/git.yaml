# git
version: 1

commands:
  - id: git-read
    program: git
    options:
      before_sub: [-C, -c, --git-dir, --work-tree, --namespace, --config-env]
      flags: [--force]
      subcommands:
        commit: {with_value: [-m, --message, -F, --file]}
    read_only: >-
      cmd.sub in ['status', 'log', 'show', 'diff', 'blame', 'shortlog', 'describe', 'rev-parse', 'rev-list', 'ls-files',
        'ls-tree', 'cat-file', 'merge-base', 'show-ref', 'for-each-ref', 'check-ignore', 'grep']
      && !cmd.has('--output', '--ext-diff', '-O', '--open-files-in-pager')
    examples:
      read_only: [git -C app log --oneline]
      persistent: [git commit -m log, git diff --output=a]

  - id: git-list
    program: git
    read_only: >-
      (cmd.sub in ['branch', 'tag', 'remote'] && cmd.rest.sub == ''
        && cmd.rest.only('-a', '-r', '-v', '-l', '--all', '--list', '--verbose', '--show-current'))
      || (cmd.sub in ['stash', 'worktree'] && cmd.rest.sub == 'list' && !cmd.has('--output'))
    examples:
      read_only: [git branch -avv, git stash list]
      persistent: [git branch topic, git stash]

  - id: git-changed-config
    program: git
    persistent: cmd.leading.has('-c', '--config-env', '--exec-path')
    examples:
      persistent: [git -c core.pager=./x log]
