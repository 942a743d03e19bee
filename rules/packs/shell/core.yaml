# Core utilities and text tools.
version: 1

commands:
  # No option makes any of these write.
  - id: plain-readers
    program: [basename, cat, cksum, cmp, column, comm, cut, df, diff, dirname, du, egrep, expr, fgrep, fold, grep, head,
      id, join, jq, ls, md5sum, nl, nproc, od, paste, printenv, ps, readlink, realpath, rev, seq, sha1sum, sha256sum,
      sleep, stat, strings, tac, tail, tr, uname, wc, which, whoami]
    read_only: true
    examples:
      read_only: ["grep -rn $word . | head"]
      persistent: ["cat a > b"]

  - id: sort
    program: sort
    options: {with_value: [-k, --key, -t, --field-separator, -o, --output, -S, -T, --compress-program]}
    read_only: "!cmd.has('-o', '--output', '--compress-program')"
    examples:
      read_only: [sort -to -k2 a]
      persistent: [sort -ro b a, sort --outp b a, sort $how a, sort -k 1$how a]

  - id: uniq
    program: uniq
    options: {with_value: [-f, --skip-fields, -s, --skip-chars, -w, --check-chars]}
    read_only: size(cmd.operands) <= 1
    examples:
      read_only: [uniq -w 3 -c a]
      persistent: [uniq a b]

  - id: rg
    program: rg
    options: {exact: true, with_value: [-e, --regexp, -g, --glob]}
    read_only: "!cmd.has('--pre', '--hostname-bin')"
    examples:
      read_only: [rg -n word src]
      persistent: [rg --pre ./x word]

  - id: find
    program: find
    options: {style: words, flags: [--], with_value: [-name, -iname, -path, -ipath, -regex, -printf, -newer, -type]}
    runs: cmd.commands_after('-exec', '-execdir', '-ok', '-okdir').fed('{}')
    read_only: "!cmd.has('-delete', '-fprint', '-fprint0', '-fprintf', '-fls')"
    examples:
      read_only: ["find . -name '*.go' -exec wc -l {} +"]
      persistent: [find . -delete, find -- . -delete, 'find . -exec rm {} \;']

  - id: sed-print-lines
    program: sed
    read_only: cmd.only('-n') && cmd.sub.matches('^[0-9]+(,([0-9]+|[$]))?p$')
    examples:
      read_only: ["sed -n 1,20p a"]
      persistent: [sed -i 1d a]
