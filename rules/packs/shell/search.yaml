# Programs that search.
version: 1

commands:
  - id: grep
    program: [grep, egrep, fgrep, ggrep, zgrep, zegrep, zfgrep, bzgrep, xzgrep, zstdgrep]
    options:
      flags: [--binary]
      with_value: [-e, --regexp, -f, --file, -m, --max-count, -A, --after-context, -B, --before-context, -C, -d, --directories,
        -D, --devices, --include, --exclude, --exclude-dir, --exclude-from, --label, --binary-files]
    read_only: true
    prints_operands: >-
      cmd.has('-l', '--files-with-matches', '-L', '--files-without-match', '-c', '--count') && !cmd.has('--label')
      || cmd.fed_operands && size(cmd.operands) == 1 && cmd.only('-v', '-i', '-E', '-F', '-P', '-w', '-x', '-m')
    examples:
      read_only: ["grep -rn $word .", "grep -rl word . | xargs file", "file $(ls | grep -v test)"]
      persistent: ["grep word a > b", "file $(grep word a)", "file $(ls | grep -e word a)", "file $(ls | grep -o '.C')"]

  - id: rg
    program: rg
    options:
      exact: true
      with_value: [-e, --regexp, -f, --file, -g, --glob, --iglob, -t, --type, -T, --type-not, --type-add, -A, --after-context,
        -B, --before-context, -C, --context, -m, --max-count, -M, --max-columns, -d, --max-depth, --max-filesize, -E,
        --encoding, -j, --threads, -r, --replace, --color, --colors, --sort, --sortr, --ignore-file, --engine, --pre, --pre-glob]
    read_only: "!cmd.has('--pre', '--hostname-bin')"
    prints_operands: >-
      cmd.has('--files', '-l', '--files-with-matches', '--files-without-match', '-c', '--count') && !cmd.has('--json')
      || cmd.fed_operands && size(cmd.operands) == 1 && cmd.only('-v', '-i', '-F', '-w', '-x', '-m')
    examples:
      read_only: [rg -n word src, 'rg -e "$word" -g "$glob"', "rg -l word | xargs rg other"]
      persistent: [rg --pre ./x word, "rg word | xargs rg other"]

  - id: ag-and-ack
    program: [ag, ack]
    read_only: "!cmd.has('--pager', '--ackrc', '--output')"
    prints_operands: cmd.has('-l', '-L', '-g')
    examples:
      read_only: [ag -i word src]
      persistent: [ack --pager=./x word]

  - id: find
    program: [find, gfind]
    options:
      style: words
      flags: [--]
      with_value: [-name, -iname, -path, -ipath, -wholename, -iwholename, -lname, -ilname, -regex, -iregex, -regextype,
        -type, -xtype, -fstype, -size, -perm, -links, -inum, -samefile, -user, -group, -uid, -gid, -context, -flags,
        -maxdepth, -mindepth, -amin, -atime, -Bmin, -Btime, -cmin, -ctime, -mmin, -mtime, -used, -newer, -anewer, -Bnewer,
        -cnewer, -mnewer, -newermt, -newerat, -newerct, -newerBt, -newermm, -files0-from, -printf, -fprint, -fprint0, -fprintf, -fls]
    runs: cmd.commands_after('-exec', '-execdir', '-ok', '-okdir').fed('{}')
    read_only: "!cmd.has('-delete', '-fprint', '-fprint0', '-fprintf', '-fls')"
    # -delete removes from under the starting points.
    writes: >-
      cmd.values('-fprint', '-fprint0', '-fprintf', '-fls') + (!cmd.has('-delete') ? []
        : size(cmd.args) > 0 && cmd.args[0] != cmd.sub && !cmd.args[0].matches('^-[-EHLPXdsx]$') || cmd.sub in ['', '(', '!'] ? ['.']
        : cmd.operands.filter(word, !(word in ['(', ')', '!', ',', ';', '+', '{}'])))
    prints_operands: "!cmd.has('-printf', '-ls', '-exec', '-execdir', '-ok', '-okdir')"
    examples:
      read_only: ["find . -name '*.go' -exec wc -l {} +", 'find . -mtime "$days"', "find . -type f | xargs file"]
      persistent: [find . -delete, find -- . -delete, 'find . -exec rm {} \;', find . -fls a, "file $(find . -printf -C)"]

  # A command attached to its option, as in --exec=rm, is not unwrapped.
  - id: fd
    program: [fd, fdfind]
    options:
      exact: true
      optional_value: [-x, --exec, -X, --exec-batch]
      with_value: [-e, --extension, -t, --type, -d, --max-depth, --min-depth, -E, --exclude, -S, --size, -c, --color, -j,
        --threads, -o, --owner, --changed-within, --changed-before, --max-results, --base-directory, --search-path, --format]
    runs: cmd.commands_after('-x', '--exec', '-X', '--exec-batch').fed('{}').fed('')
    read_only: size(cmd.values('-x', '--exec', '-X', '--exec-batch')) == 0
    prints_operands: "!cmd.has('-x', '--exec', '-X', '--exec-batch', '-l', '--list-details', '--format')"
    examples:
      read_only: [fd -e go, fd -e go -x wc -l]
      persistent: [fd -Hx rm, "fd -X rm {}", fd --exec=rm ls]

  - id: locate
    program: [locate, plocate, mlocate, mdfind]
    read_only: true
    prints_operands: cmd.only('-i', '-b', '-e', '-r', '-n', '-l')
    examples:
      read_only: [locate -i readme]
      persistent: [updatedb]

  - id: tokei
    program: tokei
    read_only: true
    examples:
      read_only: [tokei -o json src]
      persistent: ["tokei > a"]

  - id: cloc
    program: [cloc, scc]
    options: {style: words}
    read_only: >-
      cmd.only(['--by-file', '--by-file-by-lang', '--exclude-dir', '--exclude-ext', '--exclude-lang', '--include-ext',
        '--include-lang', '--match-d', '--match-f', '--not-match-d', '--not-match-f', '--vcs', '--quiet', '--csv', '--json',
        '--md', '--yaml', '--no-cocomo', '--sort', '--help', '--version'])
      && (!cmd.has('--vcs') || cmd.values('--vcs') == ['git'])
    examples:
      read_only: [cloc --vcs=git --exclude-dir=vendor .]
      persistent: [cloc --out=a ., cloc --vcs=./x .]
