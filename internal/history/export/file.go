package export

import (
	"fmt"
	"io"
	"os"

	"mugen/internal/sys/wholefile"
)

const bufferBytes = 256 << 10

// replace puts what write produces at path. On an error, what was there stays.
func replace(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a regular file, so choose another name", path)
	}
	return wholefile.Stream(path, write)
}
