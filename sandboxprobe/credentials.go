package sandboxprobe

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var errCredentials = errors.New("refused: a path that may hold credentials")

// credentialPaths are globs, in lower case, for names that follow one another
// anywhere in a path. What lies below a match is refused too.
const credentialPaths = `
	.ssh .gnupg .aws .azure .kube .oci .password-store keychains keyrings secrets .secrets
	.config/gh .config/gcloud .config/glab-cli .config/hub .config/rclone .config/op .config/sops
	.env .env.* .env-* .env_* *.env .envrc .dev.vars
	.netrc _netrc .git-credentials .git/config .gitconfig .pgpass pgpass.conf .my.cnf .mylogin.cnf
	.npmrc .yarnrc.yml .pypirc .vault-token .vault_pass* .htpasswd .s3cfg .boto .dockercfg .terraformrc
	.docker/config.json containers/auth.json .m2/settings.xml .gradle/gradle.properties
	.claude.json .codex/auth.json oauth_creds.json huggingface/token kubeconfig *.kubeconfig
	credentials .credentials* credentials.toml credentials.ini credentials.xml credentials.csv
	*credentials*.json credentials.y*ml client_secret*.json service[-_]account*.json
	secret.y*ml secrets.y*ml secrets.json secrets.toml *.tfvars *.tfvars.json *.tfstate *.tfstate.*
	id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.keytab
	.*_history consolehost_history.txt
	etc/shadow* etc/gshadow* etc/master.passwd etc/sudoers* etc/ssh etc/ssl/private
`

// isCredential reports whether an absolute path is a usual home of secrets.
func isCredential(file string) bool {
	names := strings.Split(strings.ToLower(filepath.ToSlash(file)), "/")
	if len(names) > 1 && (names[1] == "proc" || names[1] == "sys") {
		return true // every process's environment is there, this one's keys included
	}
	for i, name := range names {
		// Windows opens the same file for "name.", "name " and "name::$DATA".
		name, _, _ = strings.Cut(name, ":")
		names[i] = strings.TrimRight(name, ". ")
	}
	if slices.Contains([]string{".env.example", ".env.sample", ".env.template"}, names[len(names)-1]) {
		names = names[:len(names)-1]
	}
	for glob := range strings.FieldsSeq(credentialPaths) {
		width := strings.Count(glob, "/") + 1
		for i := 0; i+width <= len(names); i++ {
			if matched, _ := path.Match(glob, strings.Join(names[i:i+width], "/")); matched {
				return true
			}
		}
	}
	return false
}

// holdsCredentials tests the path as spelt, as resolved, and each link between.
func (l location) holdsCredentials() bool {
	return isCredential(l.spelt) || isCredential(l.real) || slices.ContainsFunc(l.links, isCredential)
}
