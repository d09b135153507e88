package disk

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"

	"mugen/internal/sys/home"
)

const fingerprintBytes = 256

// A LossError says that a file no longer holds what was written to it.
type LossError struct {
	Path string
	How  string // what is wrong with it, as a predicate
}

func (e *LossError) Error() string {
	return fmt.Sprintf("%s %s: put it back and mugen goes on, or restart mugen to go on with what is left", home.Shorten(e.Path), e.How)
}

// Missing returns the error for a file or directory that has gone.
func Missing(path string) error { return &LossError{path, "is missing"} }

// Cut returns the error for a file that has fewer bytes than it had.
func Cut(path string, has, had int64) error {
	return &LossError{path, fmt.Sprintf("was cut, and %d of its %d bytes are missing", had-has, had)}
}

// Fingerprint identifies the last bytes before end, which tells a file that
// was appended to from one that was rewritten.
func Fingerprint(path string, end int64) (uint32, error) {
	if end == 0 {
		return 0, nil
	}
	last, err := ReadAt(path, max(end-fingerprintBytes, 0), end)
	return crc32.ChecksumIEEE(last), err
}

// Holds returns a *LossError unless a file still has the bytes before end that
// had this fingerprint.
func Holds(path string, end int64, fingerprint uint32) error {
	if end == 0 {
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Missing(path)
	case err != nil:
		return err
	case info.Size() < end:
		return Cut(path, info.Size(), end)
	}
	found, err := Fingerprint(path, end)
	if err == nil && found != fingerprint {
		return &LossError{path, "was rewritten by another program, and what mugen wrote may be missing"}
	}
	return err
}

// IsLoss reports whether err is a *LossError, and not a failure to look.
func IsLoss(err error) bool {
	_, is := errors.AsType[*LossError](err)
	return is
}
