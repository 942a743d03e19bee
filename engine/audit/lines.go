package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
)

// Place is a line of one of the log's files.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// cursor is how far a file has been read.
type cursor struct {
	Place
	offset int64
}

// line is a line that is not blank. Its text lasts until the next one is read.
type line struct {
	Place
	text    []byte
	tooLong bool
	// torn marks the start of a record at the end of a file: it is being written, or its writer died.
	torn bool
}

func (l line) record() (Record, error) {
	if l.tooLong {
		return Record{}, errTooLarge
	}
	return parseRecord(l.text)
}

// trimLine drops what an editor or a checkout may add: a byte order mark, and a carriage return.
func trimLine(text []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\xef\xbb\xbf")))
}

// isTorn judges the text after a file's last newline.
func isTorn(text []byte) bool {
	text = trimLine(text)
	return len(text) > 0 && !json.Valid(text)
}

// lines reads on to the end of the file. The cursor never moves past a torn line.
func (c *cursor) lines() iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		file, err := os.Open(c.File)
		if err != nil {
			yield(line{}, err)
			return
		}
		defer func() { _ = file.Close() }()
		if c.offset > 0 { // a pipe cannot seek
			if _, err := file.Seek(c.offset, io.SeekStart); err != nil {
				yield(line{}, err)
				return
			}
		}
		reader := bufio.NewReaderSize(file, 64<<10)
		var text []byte
		for ended := false; !ended; {
			var length int64
			text, length, err = readLine(reader, text[:0])
			if ended = errors.Is(err, io.EOF); err != nil && !ended {
				yield(line{}, err)
				return
			}
			l := line{Place: Place{c.File, c.Line + 1}, text: trimLine(text), tooLong: length > MaxRecordSize}
			if l.torn = ended && !l.tooLong && isTorn(text); !l.torn {
				c.offset += length
			}
			if !ended {
				c.Line++
			}
			if (len(l.text) > 0 || l.tooLong) && !yield(l, nil) {
				return
			}
		}
	}
}

// readLine reads a whole line and returns its length, but keeps no more of it than a record may have.
func readLine(reader *bufio.Reader, text []byte) (_ []byte, length int64, err error) {
	for {
		piece, err := reader.ReadSlice('\n')
		if length += int64(len(piece)); length <= MaxRecordSize {
			text = append(text, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return text, length, err
		}
	}
}
