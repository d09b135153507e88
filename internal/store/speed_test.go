package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/testkit/bigchat"
)

func BenchmarkStore(b *testing.B) {
	const messages = 20_000
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	dir := b.TempDir()
	must(bigchat.Write(dir, messages))
	open := func() *store.Store {
		st, err := store.Open(dir, store.Options{})
		must(err)
		return st
	}
	repeat := func(name string, do func(st *store.Store, round int) error) {
		b.Run(name, func(b *testing.B) {
			st := open()
			defer st.Close()
			for round := 0; b.Loop(); round++ {
				must(do(st, round))
			}
		})
	}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			must(open().Close())
		}
	})
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			must(os.Remove(filepath.Join(dir, "main.idx")))
			must(os.Remove(filepath.Join(dir, "tree.idx")))
			must(open().Close())
		}
	})
	repeat("read", func(st *store.Store, round int) error {
		st.Node(chat.Leaf(round % messages))
		_, err := st.Message(round % messages)
		return err
	})
	repeat("check", func(st *store.Store, _ int) error {
		_, err := st.Check(b.Context(), nil)
		return err
	})
	repeat("append", func(st *store.Store, _ int) error {
		_, err := st.Append(chat.Message{Kind: chat.User, Text: strings.Repeat("word ", 120)})
		return err
	})
}
