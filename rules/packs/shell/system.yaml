# Looking at the machine: processes, network, services, packages and binaries.
version: 1

commands:
  # No option makes any of these write.
  - id: system-readers
    program: [ps, pstree, pmap, pwdx, top, lsof, free, uptime, vmstat, iostat, mpstat, w, who, users, last, getent, getconf,
      locale, netstat, lsblk, lscpu, lsipc, lslocks, lsmem, lsmod, lsns, lspci, lsusb, lsattr, lsb_release, modinfo, findmnt,
      mountpoint, ipcs, getfacl, getfattr, getcap, getenforce, sestatus, systemd-detect-virt, apropos, whatis, manpath,
      hostid, duf, dust, fc-list, fc-match, sw_vers, vm_stat, system_profiler, ioreg, mdls, pbpaste, dpkg-query, readelf, otool, ldd, c++filt]
    read_only: true
    examples:
      read_only: ["ps aux | head", "lsof -p $pid", readelf -d a.out]
      persistent: [pkill server, "lsof -t a | xargs kill"]

  - id: pgrep
    program: [pgrep, pidof]
    read_only: true
    prints_operands: "!cmd.has('-a', '--list-full', '-l', '--list-name', '-d', '--delimiter', '-S', '--separator')"
    examples:
      read_only: [pgrep -fl server]
      persistent: ["kill $(pgrep server)"]

  - id: fuser
    program: fuser
    read_only: cmd.only('-a', '-c', '-m', '-n', '-s', '-u', '-v')
    examples:
      read_only: [fuser -v 8080/tcp]
      persistent: [fuser -k 8080/tcp]

  # Network

  - id: ss
    program: ss
    read_only: "!cmd.has('-K', '--kill', '-D', '--diag')"
    examples:
      read_only: [ss -ltnp]
      persistent: [ss -tK, ss -D dump]

  # `s` is show for addresses and routes, but set for links.
  - id: ip-show
    program: ip
    options: {style: words, in_order: true, with_value: [-n, -netns, -f, -family]}
    read_only: >-
      cmd.only(['-4', '-6', '-br', '-brief', '-c', '-color', '-d', '-details', '-f', '-family', '-j', '-json', '-n', '-netns',
        '-o', '-oneline', '-p', '-pretty', '-s', '-stats', '-V'])
      && (cmd.operand(1) in ['', 'show', 'sh', 'list', 'ls', 'get'] || cmd.operand(1) == 's' && cmd.sub in ['a', 'addr', 'r', 'route'])
    examples:
      read_only: [ip -br a, ip route get 192.0.2.1, ip link show eth0]
      persistent: [ip l s eth0 down, ip addr flush eth0, ip -batch jobs, ip netns exec test ls]

  - id: ifconfig
    program: ifconfig
    options: {in_order: true}
    read_only: size(cmd.operands) <= 1 && cmd.only('-a', '-l', '-s', '-u', '-v')
    examples:
      read_only: [ifconfig en0]
      persistent: [ifconfig en0 down, ifconfig en0 -arp]

  - id: route-and-arp
    program: [route, arp]
    read_only: cmd.only('-a', '-e', '-n', '-v', '-4', '-6') && cmd.sub in ['', 'get', 'print']
    examples:
      read_only: [route -n get default, arp -an]
      persistent: [route add default 192.0.2.1, arp -da]

  - id: iptables-list
    program: [iptables, ip6tables]
    options: {flags: [--list], with_value: [-t, --table]}
    read_only: cmd.only(['-L', '--list', '-S', '--list-rules', '-t', '--table', '-n', '-v', '-x', '--line-numbers', '--version'])
    examples:
      read_only: [iptables -t nat -nvL]
      persistent: [iptables -F, iptables -L -Z]

  # Services, logs and settings

  - id: systemctl-read
    program: systemctl
    options:
      flags: [--user, --system]
      with_value: [-t, --type, -p, --property, -P, --state, -n, --lines, -o, --output, -H, --host, -M, --machine, -s, --signal,
        --root, --job-mode, --kill-whom, --what, --message, --when, --preset-mode, --drop-in, --timestamp]
    read_only: >-
      cmd.sub in ['', 'status', 'show', 'cat', 'help', 'get-default', 'show-environment']
      || cmd.sub.startsWith('list-') || cmd.sub.startsWith('is-')
    examples:
      read_only: [systemctl --user status web, systemctl list-units -t service, 'systemctl is-active "$unit"']
      persistent: [systemctl restart web, systemctl -p status stop web]

  - id: systemd-settings-read
    program: [hostnamectl, timedatectl, localectl, loginctl, resolvectl, networkctl]
    read_only: >-
      cmd.only('--no-pager', '--no-legend', '--static', '--value', '-a', '--all')
      && cmd.sub.matches('^(|status|show(-.*)?|list(-.*)?|timesync-status)$')
    examples:
      read_only: [timedatectl, loginctl list-sessions]
      persistent: [timedatectl set-timezone UTC]

  - id: journalctl
    program: journalctl
    options: {flags: [--cursor, --user], with_value: [-u, --unit, -S, --since, -U, --until, -g, --grep, -t, -p, -o]}
    read_only: >-
      !cmd.has(['--vacuum-size', '--vacuum-time', '--vacuum-files', '--rotate', '--flush', '--sync', '--relinquish-var',
        '--smart-relinquish-var', '--setup-keys', '--update-catalog', '--cursor-file'])
    examples:
      read_only: ['journalctl -u "$unit" -n 50']
      persistent: [journalctl --vacuum-time=2d, journalctl --rot]

  - id: dmesg
    program: dmesg
    options: {with_value: [-l, --level, -f, --facility, --since, --until]}
    read_only: >-
      !cmd.has(['-c', '--read-clear', '-C', '--clear', '-D', '--console-off', '-E', '--console-on', '-n', '--console-level'])
    examples:
      read_only: [dmesg -T -l err]
      persistent: [dmesg -Tc]

  - id: service-status
    program: service
    read_only: cmd.args == ['--status-all'] || cmd.args.rest(1) == ['status']
    examples:
      read_only: [service web status]
      persistent: [service web stop]

  - id: sysctl-read
    program: sysctl
    read_only: cmd.only('-a', '--all', '-A', '-b', '-e', '-h', '-n', '-N') && !cmd.args.join(' ').contains('=')
    examples:
      read_only: [sysctl -n hw.ncpu]
      persistent: [sysctl vm.swappiness=1, sysctl -p]

  - id: mount-list
    program: mount
    options: {with_value: [-t, --types]}
    read_only: size(cmd.operands) == 0 && cmd.only('-l', '-t', '--types', '-v')
    examples:
      read_only: [mount -t ext4]
      persistent: [mount -a, mount /mnt]

  - id: disks-list
    program: [fdisk, swapon]
    read_only: "cmd.program == 'fdisk' ? cmd.has('-l', '--list') && cmd.only('-l', '--list') : cmd.args in [['-s'], ['--show']]"
    examples:
      read_only: [fdisk -l, swapon --show]
      persistent: [fdisk /dev/sdz, swapon -a]

  - id: crontab-list
    program: crontab
    options: {with_value: [-u]}
    read_only: cmd.has('-l') && cmd.only('-l', '-u') && size(cmd.operands) == 0
    examples:
      read_only: [crontab -u web -l]
      persistent: [crontab -r, crontab jobs.txt]

  - id: nvidia-smi
    program: nvidia-smi
    options: {style: words, with_value: [-i, --id, -d, --display, --query-gpu, --query-compute-apps, --format]}
    read_only: >-
      size(cmd.operands) == 0
      && cmd.only(['-L', '--list-gpus', '-q', '--query', '-i', '--id', '-d', '--display', '--query-gpu', '--query-compute-apps', '--format'])
    examples:
      read_only: [nvidia-smi --query-gpu=name --format=csv]
      persistent: [nvidia-smi -pm 1]

  # System packages

  - id: dpkg-query
    program: [dpkg, dpkg-deb]
    options: {exact: true}
    read_only: >-
      cmd.only(['-l', '--list', '-L', '--listfiles', '-s', '--status', '-S', '--search', '-p', '--print-avail', '-c', '--contents',
        '-I', '--info', '-f', '--field', '-V', '--verify', '--get-selections', '--print-architecture', '--compare-versions', '--version'])
    examples:
      read_only: [dpkg -L jq]
      persistent: [dpkg -i a.deb, dpkg -l --pre-invoke=./x]

  # -o and -c can name programs to run.
  - id: apt-query
    program: [apt, apt-cache, apt-mark]
    read_only: >-
      cmd.sub in ['', 'list', 'search', 'show', 'showpkg', 'showsrc', 'policy', 'depends', 'rdepends', 'madison', 'pkgnames',
        'stats', 'showhold', 'showmanual', 'showauto']
      && cmd.only(['--installed', '--upgradable', '-a', '--all-versions', '-n', '--names-only', '--full', '-q', '-v', '--version'])
    examples:
      read_only: [apt list --installed, apt-cache policy jq]
      persistent: [apt update, apt -t list install jq]

  - id: rpm-query
    program: rpm
    options: {flags: [--query], with_value: [--qf, --queryformat]}
    read_only: >-
      cmd.text.matches('^rpm (-q|--query |--version)') && cmd.only(['-q', '--query', '-a', '--all', '-c', '-d', '-f', '-i', '-l',
        '-p', '-R', '--requires', '--provides', '--whatprovides', '--whatrequires', '--changelog', '--last', '--qf', '--queryformat', '--version'])
    examples:
      read_only: [rpm -qi jq]
      persistent: [rpm -i a.rpm, rpm -qa --pipe ./x]

  - id: dnf-and-apk-query
    program: [dnf, yum, apk, zypper, snap, flatpak]
    read_only: >-
      cmd.sub in ['', 'list', 'info', 'search', 'provides', 'repolist', 'repoquery', 'policy', 'version']
      && cmd.only(['--installed', '--available', '--all', '-a', '-e', '-L', '-q', '-v', '--version'])
    examples:
      read_only: [dnf list --installed, apk info -L jq]
      persistent: [dnf install jq, apk add jq]

  - id: pacman-query
    program: pacman
    read_only: >-
      cmd.has('-Q') && cmd.only(['-Q', '-d', '-e', '-i', '-l', '-m', '-o', '-q', '-s', '-t', '-u'])
      || cmd.has('-s', '-i') && cmd.only('-S', '-s', '-i', '-q')
    examples:
      read_only: [pacman -Qi jq, pacman -Ss jq]
      persistent: [pacman -S jq, pacman -Rs jq]

  - id: brew-query
    program: brew
    options: {exact: true}
    read_only: >-
      !cmd.has('--github') && (cmd.sub in ['', 'list', 'ls', 'info', 'search', 'desc', 'deps', 'uses', 'leaves', 'outdated', 'config',
          'doctor', 'cat', 'tap-info', 'help']
        || cmd.args[0] in ['--prefix', '--cellar', '--cache', '--repository']
        || cmd.sub == 'tap' && size(cmd.args) == 1
        || cmd.sub == 'services' && cmd.operand(1) in ['', 'list', 'info'])
    prints_operands: size(cmd.args) > 0 && cmd.args[0] in ['--prefix', '--cellar', '--cache', '--repository']
    examples:
      read_only: [brew list --versions, brew --prefix jq, brew services list]
      persistent: [brew install jq, brew tap a/b, brew services stop web]

  # macOS

  - id: defaults-read
    program: defaults
    options: {style: words, with_value: [-host]}
    read_only: cmd.sub in ['read', 'read-type', 'domains', 'find']
    examples:
      read_only: [defaults read -g AppleLocale]
      persistent: [defaults write org.example key 1]

  - id: launchctl-read
    program: launchctl
    read_only: cmd.sub in ['list', 'print', 'print-disabled', 'blame', 'getenv', 'procinfo', 'version', 'help']
    examples:
      read_only: [launchctl list]
      persistent: [launchctl unload a.plist]

  - id: diskutil-read
    program: diskutil
    read_only: cmd.sub in ['list', 'info'] || cmd.sub == 'apfs' && cmd.operand(1) == 'list'
    examples:
      read_only: [diskutil info /]
      persistent: [diskutil eject disk9]

  # Without `-o -`, a conversion replaces the file, and so does -extract in any format but raw.
  - id: plutil-read
    program: plutil
    options: {style: words, with_value: [-o, -convert, -extract]}
    read_only: >-
      cmd.only('-p', '-lint', '-s') || cmd.only('-convert', '-extract', '-o', '-r', '-n')
      && (cmd.values('-o') == ['-'] || cmd.only('-extract', '-n') && cmd.sub == 'raw')
    examples:
      read_only: [plutil -p a.plist, plutil -convert json -o - a.plist, plutil -extract Name raw a.plist]
      persistent: [plutil -convert json a.plist, plutil -remove Name a.plist]

  - id: xattr-read
    program: xattr
    read_only: cmd.only('-l', '-p', '-r', '-s', '-v', '-x')
    examples:
      read_only: [xattr -l a]
      persistent: [xattr -cr a]

  - id: codesign-read
    program: codesign
    options: {with_value: [--entitlements], optional_value: [-r]}
    read_only: >-
      cmd.only(['-d', '--display', '-v', '--verify', '--verbose', '--deep', '--strict', '--entitlements', '--xml'])
      && cmd.value('--entitlements') in ['', '-', ':-']
    examples:
      read_only: [codesign -dvv a.app]
      persistent: [codesign -s - a.app, codesign -d --entitlements b a.app]

  - id: macos-queries
    program: [scutil, pmset, networksetup, csrutil, spctl, pkgutil]
    read_only: >-
      size(cmd.args) > 0 && size(cmd.args) <= 2 && !cmd.args.rest(1).last().startsWith('-')
      && (cmd.program + ' ' + cmd.args[0]).glob(['scutil --{get,dns,proxy,nwi}', 'pmset -g', 'networksetup -{get,list}*',
        'csrutil status', 'spctl --status', 'pkgutil --{pkgs,pkg-info,files}'])
    examples:
      read_only: [scutil --get HostName, pmset -g batt]
      persistent: [scutil --set HostName web1, spctl --status --master-disable]

  # Terminals

  - id: tmux-read
    program: tmux
    options: {in_order: true, with_value: [-L, -S]}
    # `;` chains another command, and `#(...)` in a format runs one.
    read_only: >-
      cmd.only('-L', '-S', '-V') && !cmd.args.join(' ').matches(';|#[(]')
      && (cmd.args == ['-V'] || cmd.sub in ['ls', 'list-sessions', 'list-windows', 'list-panes', 'has-session', 'show-options']
        || cmd.sub == 'capture-pane' && '-p' in cmd.args)
    examples:
      read_only: [tmux ls, tmux capture-pane -t dev -p]
      persistent: [tmux send-keys ls Enter, "tmux ls ';' kill-server", "tmux ls -F '#(./x)'"]

  # Binaries and manuals

  - id: binutils-read
    program: [nm, objdump, size, addr2line]
    read_only: "!cmd.has('--plugin')"
    examples:
      read_only: [nm -gC a.out, objdump -d a.out]
      persistent: [nm --plugin ./x.so a.out, strip a.out]

  # -P, -H and -C name programs to run.
  - id: man
    program: man
    options: {with_value: [-P, --pager, -s, -S]}
    read_only: >-
      cmd.only(['-a', '-f', '-k', '-K', '-s', '-S', '-w', '--where', '--path', '-P', '--pager', '--version'])
      && cmd.value('-P', '--pager') in ['', 'cat']
    examples:
      read_only: [man 5 crontab, man -P cat ls]
      persistent: [man -P ./x ls, man -Hfirefox ls]
