package script

import "strings"

// SQLiteStatements splits input of the sqlite3 shell into statements and dot
// commands. Each is in lower case with single spaces, without comments, and with
// its strings emptied, so that a pattern can tell code from data.
func SQLiteStatements(input string) []string {
	var statements []string
	var code strings.Builder
	finish := func() {
		if words := strings.Fields(code.String()); len(words) > 0 {
			statements = append(statements, strings.ToLower(strings.Join(words, " ")))
		}
		code.Reset()
	}
	for c := (cursor{"\n" + input}); !c.done(); {
		switch {
		case c.accept("\n."):
			finish()
			code.WriteString("." + c.until("\n"))
			finish()
		case c.accept(";"):
			finish()
		case c.accept("--"):
			c.until("\n")
		case c.accept("/*"):
			c.through("*/")
			code.WriteByte(' ')
		case c.accept("'"):
			c.through("'")
			code.WriteString("''")
		case c.at("\"`["):
			// A quoted name may be a function's, so it stays.
			name, _ := c.through(strings.Replace(c.take(1), "[", "]", 1))
			code.WriteString(`"` + name + `"`)
		default:
			code.WriteString(c.take(1))
		}
	}
	finish()
	return statements
}

// GraphQLReads reports whether a document holds only queries and fragments.
func GraphQLReads(document string) bool {
	const ignored = blanks + "\n,"
	c := cursor{document}
	depth, defining, defined := 0, false, false
	for c.span(ignored); !c.done(); c.span(ignored) {
		switch {
		case c.accept("#"):
			c.until("\r\n")
		case !defining:
			keyword := c.span(letters + digits)
			if keyword != "query" && keyword != "fragment" && (keyword != "" || !c.at("{")) {
				return false
			}
			defining, defined = true, true
		case c.accept(`"""`):
			for body, _ := c.through(`"""`); strings.HasSuffix(body, `\`); {
				body, _ = c.through(`"""`)
			}
		case c.accept(`"`):
			if !c.quoted(`"`) {
				return false
			}
		case c.accept("{"), c.accept("("):
			depth++
		case c.accept(")"):
			depth--
		case c.accept("}"):
			depth--
			defining = depth > 0
		default:
			c.take(1)
		}
	}
	return defined && !defining && depth == 0
}
