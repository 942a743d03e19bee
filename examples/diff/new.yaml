# Four small edits to old.yaml. To see what they do:
#   celgate diff old.yaml new.yaml --replay ../session.jsonl
version: 1

vars:
  hard_limit: 16

commands:
  - id: go-test
    program: go
    read_only: cmd.sub == 'test'
    examples:
      read_only: [go test ./...]

guards:
  - id: no-force-push
    program: git
    when: cmd.sub == 'push' && cmd.has('-f', '--force', '--mirror')
    action: deny
    message: Force pushes are not allowed here.

review:
  mode: enforce
  provider: ollama
  model: my-model
  on_failure: ask
