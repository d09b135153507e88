package export

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/store/layout"
)

var (
	//go:embed page/tree.html
	pageHTML string
	//go:embed page/tree.css
	pageCSS string
	//go:embed page/data.js
	dataJS string
	//go:embed page/tree.js
	treeJS string
)

// A room is how much detail a page holds. A browser keeps all of a page in
// memory, so older stretches get only their upper lines.
type room struct{ messages, bytes int }

// Tree writes tree.html in the data dir: one page that needs nothing else, on
// which each line opens down to its messages. The lines of view are marked.
func Tree(st *store.Store, view []chat.Span) (path string, err error) {
	path = st.Path(layout.TreePage)
	return path, replace(path, pageMayGo, func(w io.Writer) error {
		return writePage(w, st, view, room{messages: 1 << 17, bytes: 384 << 20})
	})
}

// writePage puts the script right after the data that the first screen needs,
// so that the page can be used while the browser still reads the rest.
func writePage(w io.Writer, st *store.Store, view []chat.Span, left room) error {
	p := &page{out: bufio.NewWriterSize(w, bufferBytes), st: st, count: st.Count(), left: left, has: map[int]bool{}}
	script := dataJS + treeJS
	fmt.Fprint(p.out, strings.NewReplacer(
		"{{style}}", pageCSS, "{{style-hash}}", cspHash(pageCSS), "{{script-hash}}", cspHash(script),
	).Replace(pageHTML))
	top, err := outlineOf(st, p.count, view)
	if err != nil {
		return err
	}
	if err := p.data("outline", top); err != nil {
		return err
	}
	for _, line := range view {
		if line.N >= chunkMessages {
			continue
		}
		if err := p.chunk(line.ID / chunkMessages); err != nil {
			return err
		}
	}
	fmt.Fprintf(p.out, "<script>%s</script>\n", script)
	for i := (p.count - 1) / chunkMessages; i >= 0 && p.left.messages > 0 && p.left.bytes > 0; i-- {
		if err := p.chunk(i); err != nil {
			return err
		}
	}
	fmt.Fprint(p.out, "</body>\n</html>\n")
	return p.out.Flush()
}

func cspHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// A page is tree.html while it is written.
type page struct {
	out   *bufio.Writer
	st    *store.Store
	count int // the chat may grow meanwhile; the page does not
	left  room
	has   map[int]bool // the chunks written
}

func (p *page) chunk(index int) error {
	if p.has[index] {
		return nil
	}
	p.has[index] = true
	c, err := chunkOf(p.st, index*chunkMessages, min((index+1)*chunkMessages, p.count))
	if err != nil {
		return err
	}
	p.left.messages -= chunkMessages
	return p.data(fmt.Sprint("chunk", index), c)
}

// data writes an element that the browser neither runs nor parses. Marshal
// escapes every "<", so no text can end it.
func (p *page) data(id string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	p.left.bytes -= len(text)
	_, err = fmt.Fprintf(p.out, "<script type=\"application/json\" id=%q>%s</script>\n", id, text)
	return err
}
