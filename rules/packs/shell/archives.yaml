# Listing and testing archives, and unpacking them to standard output.
version: 1

commands:
  - id: tar-read
    program: [tar, gtar, bsdtar]
    options:
      style: bare
      flags: [--list]
      with_value: [-f, --file, -C, --directory, -T, --files-from, -X, --exclude-from, --exclude, --strip-components]
    read_only: >-
      (cmd.has('-t', '--list', '-d', '--diff', '--compare', '--version', '--help') && !cmd.has('-c', '--create', '-x', '--extract')
        || cmd.has('-O', '--to-stdout') && !cmd.has('-c', '--create')
        || cmd.has('-c', '--create') && cmd.values('-f', '--file') in [['-'], ['/dev/null']])
      && cmd.only(['-t', '--list', '-d', '--diff', '--compare', '-x', '--extract', '-O', '--to-stdout', '-c', '--create',
        '-f', '--file', '-C', '--directory', '-T', '--files-from', '-X', '--exclude-from', '--exclude', '--exclude-vcs',
        '--strip-components', '--wildcards', '--no-anchored', '--numeric-owner', '--full-time', '-v', '--verbose', '-a',
        '-z', '--gzip', '-j', '--bzip2', '-J', '--xz', '-Z', '--zstd', '--lzma', '--version', '--help'])
    examples:
      read_only: [tar tzf a.tgz, tar --list -f a.tar, tar -xOf a.tar README, "tar -czf - src | wc -c"]
      persistent: [tar xf a.tar, tar -cf t.tar src, tar -xf -t, tar -tf a.tar -I ./x, tar tfI a.tar ./x,
        tar -tf a.tar --checkpoint-action=exec=./x, tar -tf a.tar --index-file=b, tar cfT t.tar -]

  # Words after the archive's name are members, even if they look like options.
  - id: unzip-read
    program: unzip
    options: {in_order: true, with_value: [-P, -d]}
    read_only: >-
      cmd.has('-l', '-v', '-t', '-p', '-c', '-z', '-Z', '-h')
      && cmd.only(['-l', '-v', '-t', '-p', '-c', '-z', '-Z', '-h', '-1', '-q', '-a', '-C', '-P'])
    examples:
      read_only: [unzip -l a.zip, unzip -p a.zip README, unzip -Z1 a.zip]
      persistent: [unzip a.zip, unzip -qo a.zip, unzip a.zip README -l, unzip -tT a.zip]

  - id: zip-read
    program: zip
    read_only: size(cmd.args) == 2 && cmd.args[0] in ['-sf', '--show-files'] || cmd.args in [['-v'], ['-h'], ['--version']]
    examples:
      read_only: [zip -sf a.zip]
      persistent: [zip -r a.zip src]

  - id: archive-readers
    program: [zcat, gzcat, bzcat, xzcat, lzcat, zipinfo, zipgrep, zcmp, zdiff, bzdiff, xzdiff, lsar]
    read_only: true
    examples:
      read_only: ["zcat a.gz | head"]
      persistent: ["zcat a.gz > a"]

  # With no file, these filter standard input. In xz and bzip2, -d or -z overrules an earlier -t.
  - id: gzip-read
    program: [gzip, gunzip, pigz, unpigz, bzip2, bunzip2, xz, unxz, lzma, unlzma]
    options: {with_value: [-S, --suffix]}
    read_only: >-
      cmd.has('-c', '--stdout', '--to-stdout')
      || cmd.has('-t', '--test', '-l', '--list') && cmd.only('-t', '--test', '-l', '--list', '-v', '--verbose', '-q')
      || size(cmd.operands) == 0 && !cmd.has('--files', '--files0')
    examples:
      read_only: [gunzip -c a.gz, xz -lv a.xz, "cat a | gzip -9 | wc -c"]
      persistent: [gzip a, gunzip -k a.gz, gzip -Sc a, xz -t -d a.xz, xz --files=list]

  - id: zstd-read
    program: [zstd, unzstd, zstdcat]
    read_only: >-
      cmd.has('-t', '--test', '-l', '--list') && cmd.only('-t', '--test', '-l', '--list', '-v', '-q')
      || (cmd.has('-c', '--stdout') || cmd.program == 'zstdcat' || size(cmd.operands) == 0)
        && cmd.only(['-c', '--stdout', '-d', '--decompress', '-f', '-q', '-v', '--long', '-V', '--version', '--help'])
    examples:
      read_only: [zstd -dc a.zst, zstdcat a.zst, zstd -l a.zst]
      persistent: [zstd a, zstd -dc a.zst -o b, zstdcat --rm a.zst]

  - id: 7z-read
    program: [7z, 7za, 7zr, 7zz, unrar]
    read_only: cmd.sub in ['l', 't', 'i', 'h']
    examples:
      read_only: [7z l -slt a.7z]
      persistent: [7z x a.7z, 7z a l.7z src]

  - id: ar-read
    program: ar
    options: {style: bare}
    read_only: cmd.has('-t', '-p', '--version') && cmd.only('-t', '-p', '-v', '--version')
    examples:
      read_only: [ar tv lib.a]
      persistent: [ar x lib.a, ar rcs lib.a a.o, ar ts lib.a]

  - id: jar-read
    program: jar
    options: {style: bare, with_value: [-f, --file]}
    read_only: >-
      cmd.has('-t', '--list', '-d', '--describe-module', '--version')
      && cmd.only(['-t', '--list', '-d', '--describe-module', '--version', '-f', '--file', '-v', '--verbose'])
    examples:
      read_only: [jar tf a.jar, jar --list --file a.jar]
      persistent: [jar xf a.jar, jar tf a.jar -J-javaagent:x.jar]
