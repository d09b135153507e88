package record

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
)

// ChecksumKey is the last key of a record. Its value is the CRC-32, in hex, of
// the line up to the comma before it.
const ChecksumKey = "crc"

const (
	checksumStart = `,"` + ChecksumKey + `":"`
	checksumEnd   = `"}`
	digitBytes    = 2 * crc32.Size
	checksumBytes = len(checksumStart) + digitBytes + len(checksumEnd)
)

// Integrity is what a line's checksum says of it.
type Integrity int

// The verdicts.
const (
	Unchecked Integrity = iota // it has none: another program wrote it, or an older mugen
	Intact
	Changed
)

// AddChecksum ends a JSON object with a checksum. The object has no line end.
func AddChecksum(object []byte) []byte {
	return appendChecksum(bytes.TrimSuffix(object, []byte("}")), 0)
}

// RenewChecksum makes the checksum of a line that was Intact fit its new content.
func RenewChecksum(line []byte) []byte { return appendChecksum(line[:len(line)-checksumBytes], 0) }

// appendChecksum closes the object that starts at b[start].
func appendChecksum(b []byte, start int) []byte {
	digits := digitsOf(b[start:])
	b = append(b, checksumStart...)
	b = append(b, digits[:]...)
	return append(b, checksumEnd...)
}

func digitsOf(content []byte) (digits [digitBytes]byte) {
	var sum [crc32.Size]byte
	binary.BigEndian.PutUint32(sum[:], crc32.ChecksumIEEE(content))
	hex.Encode(digits[:], sum[:])
	return digits
}

// Verify judges a line, which need not parse. A line that a crash tore before
// its checksum was complete is Unchecked.
func Verify(line []byte) Integrity {
	end := len(line) - checksumBytes
	if end < 0 {
		return Unchecked
	}
	start, rest := line[end:end+len(checksumStart)], line[end+len(checksumStart):]
	if start[0] == ',' || start[len(start)-1] == '"' { // one changed byte leaves either
		if digits := digitsOf(line[:end]); bytes.HasPrefix(rest, digits[:]) {
			if string(start) == checksumStart && bytes.HasSuffix(rest, []byte(checksumEnd)) {
				return Intact
			}
			return Changed
		}
	}
	// Bytes that were added at the end may have moved the key a little.
	if bytes.Contains(line[max(end-checksumBytes, 0):end+len(checksumStart)], []byte(checksumStart)) {
		return Changed
	}
	return Unchecked
}
