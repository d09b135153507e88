package scenario_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit"
)

func TestAnImportGivesEachSpeakerTheirWords(t *testing.T) {
	onOne(t, "api", func(u *user) {
		dir := filepath.Join(u.home, "histories")
		u.must(os.CopyFS(dir, os.DirFS(filepath.Join(testkit.Root(), "internal/history/importer/testdata"))))
		u.write(filepath.Join(dir, "other-program.jsonl"), `{"speaker":"me"}`)
		u.wantIn(u.try("", "import", "--yes", dir).stdout, "not understood", "other-program.jsonl")

		users := strings.Join(u.logged(chat.User), "\n")
		u.wantIn(users, "keep the old name as a view", "never touch the ledger rows", "> Which queue?", "why is checkout slow?")
		u.wantNotIn(users, "Read the output file", "Delete the vendor", "Calendar", "Open tabs", "FORGED")
		u.wantIn(strings.Join(u.logged(chat.Reply), "\n"), "Stay in Porto", "I will leave the flat", "1. Add the index.")
	})
}
