package flow_test

import (
	"strings"
	"testing"

	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

var (
	look  = flow.Look{Theme: styled.NewTheme(true), Width: 50}
	plain = flow.ByLine(func(s string, look flow.Look) []styled.Line { return styled.Text(s, look.Plain).Wrap(look.Width) })
)

func TestPiecesAreSmallAndJoinToTheSource(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("a line\n\n", 5000) + "end",
		strings.Repeat("one long line ", 5000) + "end",
		strings.Repeat("無限", 9000) + "\nend",
	} {
		text := flow.New(source, plain)
		var joined strings.Builder
		for piece := range text.Pieces() {
			rows := text.Rows(piece, look)
			if len(rows) > 200 {
				t.Fatalf("piece %d has %d rows", piece, len(rows))
			}
			for _, row := range rows {
				if spaces, joins := row.Joins(); joins {
					joined.WriteString(strings.Repeat(" ", spaces))
				} else {
					joined.WriteString("\n")
				}
				joined.WriteString(strings.TrimRight(row.String(), " "))
			}
		}
		if joined.String() != "\n"+source {
			t.Errorf("the rows of %.20q join to something else", source)
		}
	}
}
