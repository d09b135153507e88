package computer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"mugen/internal/chat"
	"mugen/internal/sys/secret"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// maxEditBytes is the largest file that write and edit change or make.
const maxEditBytes = 64 << 20

var (
	errTooLarge = fmt.Errorf("the limit for a file is %d MB; use the shell", maxEditBytes>>20)
	errNotUTF8  = errors.New("the file is not UTF-8, so only ASCII can be matched or put in; for more, use the shell (iconv)")
)

// A document is a file that is being changed in memory.
type document struct {
	location
	info         fs.FileInfo // nil if there is no such file yet
	raw          string      // the bytes on disk
	bom          string
	utf16        encoding.Encoding // nil if the bytes are the text
	before, text string
}

func load(at location) (*document, error) {
	info, err := statFile(at.path)
	if err != nil {
		return nil, err
	}
	if info.Size() > maxEditBytes {
		return nil, errTooLarge
	}
	file, err := os.Open(at.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var raw strings.Builder
	raw.Grow(int(info.Size()))
	if _, err := io.Copy(&raw, io.LimitReader(file, maxEditBytes+1)); err != nil {
		return nil, err
	} else if raw.Len() > maxEditBytes {
		return nil, errTooLarge
	}
	d := &document{location: at, info: info, raw: raw.String()}
	return d, d.decode()
}

// decode reads the text as the byte order mark says, and makes sure that it
// can be written back as it was.
func (d *document) decode() error {
	switch {
	case strings.HasPrefix(d.raw, "\uFEFF"):
		d.bom = "\uFEFF"
	case strings.HasPrefix(d.raw, "\xFF\xFE"):
		d.bom, d.utf16 = d.raw[:2], unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(d.raw, "\xFE\xFF"):
		d.bom, d.utf16 = d.raw[:2], unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	d.text = d.raw[len(d.bom):]
	if d.utf16 != nil {
		d.text, _ = d.utf16.NewDecoder().String(d.text) // what it cannot decode, it replaces
		if d.encoded() != d.raw {
			return errors.New("it starts as UTF-16 but is not valid as that; use the shell")
		}
	}
	d.before = d.text
	return nil
}

func (d *document) encoded() string {
	text := d.text
	if d.utf16 != nil {
		text, _ = d.utf16.NewEncoder().String(text) // every character has a spelling
	}
	return d.bom + text
}

func (d *document) changed() bool { return d.info == nil || d.text != d.before }

func (d *document) binary() bool { return strings.Contains(d.before, "\x00") }

// cannotEncode reports whether text has more than ASCII, and the file's encoding
// is not known.
func (d *document) cannotEncode(text string) bool {
	return !isASCII(text) && !utf8.ValidString(d.before)
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

// report tells the model what has changed.
func (d *document) report() (string, chat.Changes) {
	switch {
	case !d.changed() && secret.Redact(d.text) != d.text:
		return d.name + " is unchanged, and still has the credential that shows as " + secret.Marker + ".", chat.Changes{}
	case !d.changed():
		return d.name + " is unchanged.", chat.Changes{}
	case d.text == d.before:
		return d.name + " is created, empty.", chat.Changes{}
	}
	return unified(d.name, d.before, d.text)
}
