policy: builtin:dev-loop
cwd: /home/dev/app

tests:
  - name: only the edits of an edit-and-test loop count
    steps:
      - message: make the tests pass
      - {tool: Edit, args: {file_path: main.go}, expect: {count: 1}}
      - bash: go vet ./... && go test ./... && npm run lint
        repeat: 20
        expect: {outcome: pass, effect: read_only, count: 0}
      - {tool: Edit, args: {file_path: main.go}, expect: {count: 2}}

  - name: a checker that rewrites files counts
    steps:
      - {bash: eslint --fix src, expect: {count: 1}}
      - {bash: "npm run lint:fix", expect: {count: 2}}
      - {bash: jest -u, expect: {count: 3}}
      - {bash: go test ./... > results.txt, expect: {count: 4}}
