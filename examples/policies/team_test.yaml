cwd: /home/dev/app

tests:
  - name: the team has more free changes, within the company's limit
    steps:
      - tool: mcp__tracker__transition_issue
        args: {key: WEB-12, to: done}
        repeat: 18
        expect: {rule: writes/remind, count: 18}
      - bash: touch a
        repeat: 6
        expect: {outcome: pass, rule: writes/stop}
      - bash: touch a
        expect: {outcome: ask, count: 25}

  - name: a migration asks, however it is written
    steps:
      - tool: Write
        args: {file_path: db/migrations/042_users.sql}
        expect: {outcome: ask, rule: migrations}
      - bash: cd db && cp /tmp/new.sql migrations/043_orders.sql
        expect: {outcome: ask, rule: migrations}
      - bash: cat db/migrations/042_users.sql
        expect: pass

  - name: the rule on trial stops nothing
    steps:
      - bash: npm install left-pad
        expect: {outcome: pass, shadow: new-dependencies}
      - bash: npm install
        expect: {outcome: pass, shadow: none}

  - name: the company's guards still hold
    steps:
      - bash: git push --force
        expect: {outcome: deny, rule: no-force-push}
