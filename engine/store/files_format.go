package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"
	"time"
)

// A key's files share a stem, and differ by these.
const (
	valueSuffix   = ".state"
	lockSuffix    = ".lock"
	draftSuffix   = ".draft"
	damagedSuffix = ".damaged"
)

const (
	labelLength = 24
	hashLength  = 32
)

// fileStem names a key's files: a label for people, and a hash that tells keys apart.
// It is short and in lower case, whatever the key.
func fileStem(key string) string {
	sum := sha256.Sum256([]byte(key))
	return label(key) + "-" + hex.EncodeToString(sum[:])[:hashLength]
}

// label maps byte to byte, so the label of a key's prefix is a prefix of its label.
func label(key string) string {
	text := []byte(key[:min(len(key), labelLength)])
	for i, b := range text {
		if (b < 'a' || b > 'z') && (b < '0' || b > '9') {
			text[i] = '_'
		}
	}
	return string(text)
}

// splitName returns nothing for a file that is not the store's own.
func splitName(name string) (stem, suffix string) {
	suffix = filepath.Ext(name)
	stem = strings.TrimSuffix(name, suffix)
	start, hash, _ := strings.Cut(stem, "-")
	if _, err := hex.DecodeString(hash); err != nil || len(hash) != hashLength || start != label(start) {
		return "", ""
	}
	return stem, suffix
}

// item is what a key's file holds. On disk, life counts from the file's
// modification time; in memory, from now.
type item struct {
	key   string
	value []byte
	life  time.Duration
}

// A file is this line, the life in 8 bytes, the key's length in 4, the key, the
// value, and a CRC-32 of all those. Every format must end with that checksum:
// it tells a newer file from a damaged one.
const (
	magic      = "celgate state "
	formatLine = magic + "1\n"
)

func (it item) encode() []byte {
	data := make([]byte, 0, len(formatLine)+8+4+len(it.key)+len(it.value)+crc32.Size)
	data = append(data, formatLine...)
	data = binary.BigEndian.AppendUint64(data, uint64(it.life))
	data = binary.BigEndian.AppendUint32(data, uint32(len(it.key)))
	data = append(append(data, it.key...), it.value...)
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func decodeItem(data []byte) (item, error) {
	end := len(data) - crc32.Size
	if end < len(formatLine) || !bytes.HasPrefix(data, []byte(magic)) ||
		crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return item{}, ErrDamaged
	}
	body, known := bytes.CutPrefix(data[:end:end], []byte(formatLine))
	if !known {
		version, _, _ := bytes.Cut(data[len(magic):end], []byte("\n"))
		return item{}, fmt.Errorf("the state has format %.8q, which needs a newer celgate", version)
	}
	if len(body) < 12 {
		return item{}, ErrDamaged
	}
	life, keyLength, rest := binary.BigEndian.Uint64(body), binary.BigEndian.Uint32(body[8:]), body[12:]
	if uint64(keyLength) >= uint64(len(rest)) {
		return item{}, ErrDamaged
	}
	return item{key: string(rest[:keyLength]), value: rest[keyLength:], life: time.Duration(life)}, nil
}
