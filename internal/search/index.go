package search

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"

	"mugen/internal/store"
	"mugen/internal/store/layout"
)

// One transaction indexes at most this much, which bounds memory and how long
// anyone waits for it.
const (
	batchMessages = 2000
	batchBytes    = 1 << 20
	firstBatch    = 250 // of a new index, which is then of some use at once
)

// An Index is the full-text index of a store's logs, kept in search.db. The
// file may be deleted at any time. An Index is safe for concurrent use, and
// several processes may have one on the same store.
type Index struct {
	store    *store.Store
	quoting  []string
	db       *database
	writing  chan struct{} // holds a token while a batch is written
	poked    chan struct{}
	recaller *recaller
}

// New returns the index of st. It opens nothing until it is used.
//
// The calls of the quoting tools, and their results, are left out: they only
// repeat what is indexed already, and would crowd it out.
func New(st *store.Store, quoting []string) *Index {
	x := &Index{
		store:   st,
		quoting: quoting,
		db:      &database{path: st.Path(layout.Search), verify: st.Verify},
		writing: make(chan struct{}, 1),
		poked:   make(chan struct{}, 1),
	}
	x.recaller = newRecaller(x.strongMatches)
	return x
}

// Close ends any prefetch and closes the file.
func (x *Index) Close() error {
	x.recaller.close()
	x.writing <- struct{}{}
	x.db.close()
	<-x.writing
	return nil
}

// Poke tells Follow that something was logged. It never blocks.
func (x *Index) Poke() {
	select {
	case x.poked <- struct{}{}:
	default:
	}
}

// Follow catches up now and after each Poke, until ctx is done.
func (x *Index) Follow(ctx context.Context) {
	for {
		_ = x.CatchUp(ctx, nil) // a failure that lasts is reported by the next search
		select {
		case <-x.poked:
		case <-ctx.Done():
			return
		}
	}
}

// CatchUp indexes all that is logged. After each batch it calls progress, if
// not nil, with counts of messages. What it has done is kept if ctx ends.
func (x *Index) CatchUp(ctx context.Context, progress func(done, total int)) error {
	if x.absent() {
		return nil
	}
	var ms marks
	err := x.db.transact(ctx, false, func(tx *sql.Tx) (err error) {
		ms, err = x.measure(tx)
		return err
	})
	memo := stems{}
	done, total := ms.progress()
	for err == nil && done < total {
		ms, err = x.advance(ctx, memo)
		done, total = ms.progress()
		if err == nil && progress != nil {
			progress(done, total)
		}
	}
	return err
}

// absent reports whether there is no chat yet, which a search must not create.
func (x *Index) absent() bool {
	_, err := os.Stat(x.store.Dir())
	return errors.Is(err, fs.ErrNotExist)
}

func (x *Index) measure(tx *sql.Tx) (marks, error) {
	ms, err := loadMarks(tx, x.store)
	if err != nil {
		return nil, err
	}
	return ms.withAgents(x.store)
}

// advance indexes one batch.
func (x *Index) advance(ctx context.Context, memo stems) (ms marks, err error) {
	select {
	case x.writing <- struct{}{}:
		defer func() { <-x.writing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	err = x.db.transact(ctx, true, func(tx *sql.Tx) error {
		if err := ensureSchema(tx); err != nil {
			return err
		}
		ms, err = x.measure(tx)
		if err != nil {
			return err
		}
		done, _ := ms.progress()
		b := batch{
			tx: tx, store: x.store, quoting: x.quoting, stems: memo,
			messages: min(max(done, firstBatch), batchMessages), bytes: batchBytes,
		}
		return b.write(ctx, ms)
	})
	return ms, err
}
