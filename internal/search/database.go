package search

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"sync"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// version changes with the schema, the layout of an entry, or what words and
// tokens make of a text.
const version = 4

// The words arrive cut and stemmed, so the tokenizer only has to split at spaces.
const schema = `
CREATE VIRTUAL TABLE words USING fts5(text, content='', columnsize=0, tokenize=ascii);
CREATE TABLE dates (entry INTEGER PRIMARY KEY, date INTEGER NOT NULL);
CREATE TABLE logs (number INTEGER PRIMARY KEY, agent TEXT NOT NULL UNIQUE,
	next INTEGER NOT NULL, size INTEGER NOT NULL, digest INTEGER NOT NULL, generation TEXT NOT NULL);`

// options keep the page cache at 512 KB a connection, and the wait for another
// process short enough to be cancelled.
const options = "_txlock=immediate&_pragma=busy_timeout(100)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)" +
	"&_pragma=cache_size(-512)&_pragma=journal_size_limit(4194304)"

var (
	errStale  = errors.New("it does not match the log")
	errClosed = errors.New("it is closed")
)

// A database is the index's file, which any process may replace at any time.
type database struct {
	path   string
	verify func() error // whether the data dir may be written to

	mu     sync.Mutex
	db     *sql.DB
	file   fs.FileInfo // what db has open
	closed bool
}

// transact runs f in a transaction, and commits unless f fails. It waits for
// other processes, and starts afresh if the file proves useless.
func (d *database) transact(ctx context.Context, write bool, f func(*sql.Tx) error) error {
	for fresh := false; ; {
		if err := ctx.Err(); err != nil {
			return err
		}
		db, err := d.open()
		if err == nil {
			err = attempt(ctx, db, write, f)
		}
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil, hasCode(err, codes.SQLITE_BUSY), db != nil && d.replaced(db):
			continue
		case !fresh && (errors.Is(err, errStale) || hasCode(err, codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB, codes.SQLITE_ERROR)):
			fresh = true
			err = d.discard(db)
			if err == nil {
				continue
			}
		}
		return d.explain(err)
	}
}

func attempt(ctx context.Context, db *sql.DB, write bool, f func(*sql.Tx) error) error {
	// Work that is done is worth keeping, even if its caller has stopped waiting.
	tx, err := db.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: !write})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// hasSchema reports whether the tables exist; if others do, that is errStale.
func hasSchema(tx *sql.Tx) (bool, error) {
	var found, tables int
	err := tx.QueryRow(`SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version`).Scan(&found, &tables)
	if err == nil && tables > 0 && found != version {
		err = errStale
	}
	return tables > 0, err
}

func ensureSchema(tx *sql.Tx) error {
	exists, err := hasSchema(tx)
	if err == nil && !exists {
		_, err = tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, version))
	}
	return err
}

// open returns a handle on the file that is at the path now.
func (d *database) open() (*sql.DB, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, errClosed
	}
	if d.current() {
		return d.db, nil
	}
	d.release()
	if err := d.verify(); err != nil {
		return nil, err
	}
	// SQLite would make it world-readable, and gives its other files the same mode.
	// An existing file must not be opened here: closing it would drop SQLite's locks.
	if f, err := os.OpenFile(d.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		f.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	file, err := os.Stat(d.path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: d.path, RawQuery: options + "&mode=rw"}
	d.db, err = sql.Open("sqlite", address.String())
	d.file = file
	return d.db, err
}

func (d *database) current() bool {
	file, err := os.Stat(d.path)
	return d.db != nil && err == nil && os.SameFile(file, d.file)
}

// replaced reports whether db is no longer a handle on the index.
func (d *database) replaced(db *sql.DB) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return db != d.db || !d.current()
}

// discard deletes the files that db has open, unless they are gone already.
func (d *database) discard(db *sql.DB) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if db != d.db || !d.current() {
		return nil
	}
	defer d.release()
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Remove(d.path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (d *database) release() {
	if d.db != nil {
		d.db.Close()
		d.db = nil
	}
}

func (d *database) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	d.release()
}

func (d *database) explain(err error) error {
	hint := ""
	switch {
	case hasCode(err, codes.SQLITE_FULL, codes.SQLITE_IOERR):
		hint = "; check that the disk has room"
	case hasCode(err, codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN), errors.Is(err, fs.ErrPermission):
		hint = "; searching needs to write that file and its directory"
	}
	return fmt.Errorf("cannot use the search index %s: %w%s", d.path, err, hint)
}

func hasCode(err error, wanted ...int) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(wanted, failure.Code()&0xff)
}
